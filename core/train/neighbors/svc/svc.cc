#include "tabserve/train/neighbors/svc/svc.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "tabserve/base/status.h"
#include "tabserve/train/learner/class_checks.h"
#include "tabserve/train/neighbors/points.h"
#include "tabserve/train/neighbors/svc/solver.h"
#include "tabserve/train/parallel.h"
#include "tabserve/train/steps/statistics.h"
#include "tabserve/v1/fitted/neighbors.pb.h"

namespace tabserve {
namespace {

constexpr int kMostClasses = 1000;
constexpr size_t kMostCoefficients = 200'000'000;

// The two-class machine for one pair of classes.
struct Machine {
  int first_class;
  int second_class;
  // Only the rows whose coefficients are not 0.
  std::vector<RowIndex> rows;
  std::vector<double> coefficients;
  double intercept = 0;
  bool has_converged = true;
};

// The training rows, with their numbers measured from `origin`.
struct Cloud {
  Points points;
  std::vector<double> origin;
};

// Moving the origin changes only the intercept of a linear machine. From a distant one, as with
// timestamps, the products of rows would round away the differences between them.
Cloud CloudOf(Dataset data, bool is_linear) {
  if (!is_linear) return {PointsOf(data), {}};
  std::vector<double> center = PointsOf(data).Center();
  for (size_t field = 0, dimension = 0; field < data.schema.size(); ++field) {
    if (data.schema[field].kind != FieldKind::kNumber) continue;
    Buffer<double> cells(data.rows());
    std::ranges::transform(data.cells<double>(field), cells.begin(),
                           [mean = center[dimension++]](double x) { return x - mean; });
    data.columns[field] = MakeCells(std::move(cells));
  }
  return {PointsOf(data), std::move(center)};
}

double GammaOf(const spec::Svc::Gamma& gamma, const Dataset& data) {
  if (gamma.has_number()) return gamma.number();
  if (gamma.rule() == spec::Svc::Gamma::AUTO) return 1.0 / FeatureCount(data.schema);
  const std::vector<Moments> features = FeatureMoments(data);
  double mean = 0;
  for (const Moments& feature : features) mean += feature.mean / features.size();
  double spread = 0;
  for (const Moments& feature : features)
    spread += feature.variance + std::pow(feature.mean - mean, 2);
  return spread > 0 ? 1 / spread : 1;
}

KernelFunction KernelOf(const spec::Svc& settings, const Dataset& data) {
  if (settings.kernel() == spec::Svc::LINEAR) return {};
  return {settings.kernel() == spec::Svc::RBF ? KernelFunction::kRbf : KernelFunction::kPolynomial,
          GammaOf(settings.gamma(), data), settings.coef0(), settings.degree()};
}

// As in scikit-learn, `balanced` goes by the classes' rows here, and not by their weights.
absl::StatusOr<std::vector<double>> CostsOf(const spec::Svc& settings, const RowFacts& facts,
                                            const Task& task) {
  ASSIGN_OR_RETURN(std::vector<double> costs,
                   RowWeights(settings.class_weight(), {.target = facts.target}, task));
  costs.resize(facts.rows(), 1);
  for (size_t row = 0; row < costs.size(); ++row) costs[row] *= settings.c() * facts.weight_of(row);
  RETURN_IF_ERROR(RequireTwoClasses(facts, costs, task));
  return costs;
}

class Trainer {
 public:
  Trainer(const spec::Svc& settings, const Dataset& data, const Cloud& cloud, const Task& task)
      : settings_(settings),
        data_(data),
        cloud_(cloud),
        task_(task),
        kernel_(KernelOf(settings, data)),
        rows_by_class_(task.class_count()) {}

  absl::StatusOr<ModelFit> Fit() {
    RETURN_IF_ERROR(CheckSize());
    ASSIGN_OR_RETURN(costs_, CostsOf(settings_, *data_.facts, task_));
    for (RowIndex row = 0; row < data_.rows(); ++row) {
      if (costs_[row] > 0) rows_by_class_[data_.facts->class_of(row)].push_back(row);
    }
    for (int first = 0; first < task_.class_count(); ++first) {
      for (int second = first + 1; second < task_.class_count(); ++second) {
        machines_.push_back({first, second});
      }
    }
    RETURN_IF_ERROR(
        TryParallelFor(machines_.size(), [&](size_t i) { return Train(machines_[i]); }));

    ModelFit fit = {.link = fitted::Output::MARGINS, .needs_calibration = settings_.probability()};
    fitted::SupportVectorModel model;
    model.set_class_count(task_.class_count());
    if (is_linear()) {
      fit.importances = Collapse(*model.mutable_linear());
    } else {
      RETURN_IF_ERROR(CollectSupport(*model.mutable_support()));
    }
    fit.model = Share(std::move(model));
    return fit;
  }

  bool has_converged() const { return std::ranges::all_of(machines_, &Machine::has_converged); }

 private:
  bool is_linear() const { return kernel_.kind == KernelFunction::kLinear; }

  absl::Status CheckSize() const {
    const size_t others = task_.class_count() - 1;
    const size_t collapsed = is_linear() ? FeatureCount(data_.schema) * (others + 1) / 2 : 0;
    if (std::max(data_.rows(), collapsed) * others <= kMostCoefficients) return absl::OkStatus();
    return InputError("with ", task_.class_count(), " classes it would pass the limit of ",
                      kMostCoefficients, " coefficients. Use another model.");
  }

  absl::Status Train(Machine& machine) const {
    const std::vector<RowIndex>& first = rows_by_class_[machine.first_class];
    const std::vector<RowIndex>& second = rows_by_class_[machine.second_class];
    if (first.empty() || second.empty()) {
      machine.intercept = (first.empty() ? 1 : 0) - (second.empty() ? 1 : 0);
      return absl::OkStatus();
    }
    std::vector<RowIndex> rows(first.size() + second.size());
    std::ranges::merge(first, second, rows.begin());
    svc::Dual dual = {cloud_.points.Take(rows)};
    for (const RowIndex row : rows) {
      const double label = data_.facts->class_of(row) == machine.second_class ? 1 : -1;
      const double bound = label * costs_[row];
      dual.variables.push_back({0, std::min(bound, 0.0), std::max(bound, 0.0), label});
    }
    const int64_t most_steps = settings_.max_iter() >= 0
                                   ? settings_.max_iter()
                                   : std::max<int64_t>(10'000'000, 100 * rows.size());
    ASSIGN_OR_RETURN(machine.has_converged,
                     svc::Solve({kernel_, settings_.tol(), most_steps}, dual));
    machine.intercept = dual.Intercept();
    for (size_t i = 0; i < rows.size(); ++i) {
      if (dual.variables[i].coefficient == 0) continue;
      machine.rows.push_back(rows[i]);
      machine.coefficients.push_back(dual.variables[i].coefficient);
    }
    return absl::OkStatus();
  }

  // Returns the features' importances.
  std::vector<double> Collapse(fitted::LinearModel& model) const {
    std::vector<double> importances(FeatureCount(data_.schema));
    for (const Machine& machine : machines_) {
      const svc::LinearWeights weights(cloud_.points.Take(machine.rows), machine.coefficients);
      size_t dimension = 0;
      size_t group = 0;
      auto importance = importances.begin();
      for (const Field& field : data_.schema) {
        const bool is_number = field.kind == FieldKind::kNumber;
        for (Code code = 0; code < field.width(); ++code) {
          const double weight =
              is_number ? weights.number(dimension) : weights.indicator(group, code);
          model.add_coefficients(weight);
          *importance++ += std::abs(weight);
        }
        ++(is_number ? dimension : group);
      }
      double at_origin = 0;
      for (size_t i = 0; i < cloud_.origin.size(); ++i)
        at_origin += weights.number(i) * cloud_.origin[i];
      model.add_intercepts(machine.intercept - at_origin);
    }
    return importances;
  }

  // The rows that some machine needs, sorted by class.
  std::vector<RowIndex> SupportRows() const {
    std::vector<bool> is_needed(data_.rows());
    for (const Machine& machine : machines_) {
      for (const RowIndex row : machine.rows) is_needed[row] = true;
    }
    std::vector<RowIndex> support;
    for (const std::vector<RowIndex>& rows : rows_by_class_) {
      std::ranges::copy_if(rows, std::back_inserter(support),
                           [&](RowIndex row) { return is_needed[row]; });
    }
    // A fit that took no step has none, but a model must hold a row.
    if (support.empty()) support.push_back(0);
    return support;
  }

  absl::Status CollectSupport(fitted::SupportVectors& support) const {
    support.set_kernel(kernel_.kind == KernelFunction::kRbf ? fitted::SupportVectors::RBF
                                                            : fitted::SupportVectors::POLYNOMIAL);
    support.set_gamma(kernel_.gamma);
    support.set_coef0(kernel_.coef0);
    support.set_degree(kernel_.degree);
    const std::vector<RowIndex> rows = SupportRows();
    RETURN_IF_ERROR(StoreRows(data_.TakeRows(rows), *support.mutable_rows()));
    support.mutable_rows_by_class()->Resize(task_.class_count(), 0);
    std::vector<size_t> positions(data_.rows());
    for (size_t i = 0; i < rows.size(); ++i) {
      positions[rows[i]] = i;
      ++(*support.mutable_rows_by_class())[data_.facts->class_of(rows[i])];
    }
    const size_t others = task_.class_count() - 1;
    support.mutable_coefficients()->Resize(rows.size() * others, 0);
    for (const Machine& machine : machines_) {
      for (size_t i = 0; i < machine.rows.size(); ++i) {
        const bool is_first = data_.facts->class_of(machine.rows[i]) == machine.first_class;
        const size_t other = is_first ? machine.second_class - 1 : machine.first_class;
        support.set_coefficients(positions[machine.rows[i]] * others + other,
                                 machine.coefficients[i]);
      }
      support.add_intercepts(machine.intercept);
    }
    return absl::OkStatus();
  }

  const spec::Svc& settings_;
  const Dataset& data_;
  const Cloud& cloud_;
  const Task& task_;
  KernelFunction kernel_;
  std::vector<double> costs_;
  // Without the rows that cost nothing.
  std::vector<std::vector<RowIndex>> rows_by_class_;
  std::vector<Machine> machines_;
};

}  // namespace

absl::StatusOr<Schema> PreviewSvc(const spec::Svc& settings, const Schema&,
                                  PreviewContext& context) {
  if (!context.task.is_classification()) {
    return InputError(
        "svc predicts classes, and this task is regression. Use another model, or set task: "
        "classification.");
  }
  if (context.task.class_count() > kMostClasses) {
    return InputError("svc fits a machine for each pair of classes, and ",
                      context.task.class_count(), " classes pass its limit of ", kMostClasses,
                      ". Use another model.");
  }
  RETURN_IF_ERROR(CheckClassWeight(settings.class_weight(), context.task));
  return Schema();
}

void FitSvc(std::span<const spec::Svc* const> family, const Dataset& data,
            const FitContext& context, ModelSink sink) {
  // A warm start would end at another point within the tolerance, so only the points are shared.
  const auto is_linear = [&](size_t i) { return family[i]->kernel() == spec::Svc::LINEAR; };
  std::optional<Cloud> centered, plain;
  const auto cloud_for = [&](size_t i) -> auto& { return is_linear(i) ? centered : plain; };
  for (size_t i = 0; i < family.size(); ++i) {
    if (!cloud_for(i)) cloud_for(i) = CloudOf(data, is_linear(i));
  }
  std::atomic<bool> has_converged = true;
  ParallelFor(family.size(), [&](size_t i) {
    Trainer trainer(*family[i], data, *cloud_for(i), context.task);
    sink(i, trainer.Fit());
    if (!trainer.has_converged()) has_converged = false;
  });
  if (!has_converged) {
    context.Warn("The fit did not converge. Scale the features, lower C, or raise max_iter.");
  }
}

}  // namespace tabserve
