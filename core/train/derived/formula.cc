#include "tabserve/train/derived/formula.h"

#include <algorithm>
#include <span>

#include "absl/strings/str_join.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/derived/derived.h"
#include "tabserve/runtime/derived/operators.h"
#include "tabserve/train/derived/names.h"
#include "tabserve/train/derived/tokens.h"
#include "tabserve/train/steps/categorize.h"

namespace tabserve {
namespace {

using Operation = fitted::Derive::Operation;

// From the loosest to the tightest.
enum Binding { kOr, kAnd, kNot, kComparison, kSum, kProduct, kSign, kPower };

struct Infix {
  absl::string_view spelling;
  Binding binding;
  Operation::Kind kind;
};

constexpr Infix kInfixes[] = {
    {"or", kOr, Operation::OR},
    {"and", kAnd, Operation::AND},
    {"<", kComparison, Operation::LESS},
    {"<=", kComparison, Operation::LESS_OR_EQUAL},
    {">", kComparison, Operation::GREATER},
    {">=", kComparison, Operation::GREATER_OR_EQUAL},
    {"==", kComparison, Operation::EQUAL},
    {"!=", kComparison, Operation::NOT_EQUAL},
    {"+", kSum, Operation::ADD},
    {"-", kSum, Operation::SUBTRACT},
    {"*", kProduct, Operation::MULTIPLY},
    {"/", kProduct, Operation::DIVIDE},
    {"%", kProduct, Operation::REMAINDER},
    {"**", kPower, Operation::POWER},
};

struct Function {
  absl::string_view name;
  Operation::Kind kind;
};

constexpr Function kFunctions[] = {
    {"abs", Operation::ABS},     {"ceil", Operation::CEIL},   {"exp", Operation::EXP},
    {"floor", Operation::FLOOR}, {"log", Operation::LOG},     {"is_missing", Operation::IS_MISSING},
    {"log1p", Operation::LOG1P}, {"max", Operation::MAX},     {"min", Operation::MIN},
    {"sqrt", Operation::SQRT},   {"where", Operation::WHERE},
};

// Precedence climbing, which writes the operations in postfix order.
class Parser {
 public:
  Parser(absl::string_view text, std::span<const Token> tokens, const Schema& fields)
      : text_(text), tokens_(tokens), fields_(fields) {}

  absl::StatusOr<Formula> Parse() && {
    RETURN_IF_ERROR(ParseExpression(kOr, 0));
    if (next().kind != Token::kEnd) return Unexpected("an operator");
    formula_.column.set_formula(std::string(text_));
    return std::move(formula_);
  }

 private:
  const Token& next() const { return tokens_.front(); }
  const Token& Take() {
    const Token& token = next();
    if (token.kind != Token::kEnd) tokens_ = tokens_.subspan(1);
    return token;
  }
  bool TakeIf(absl::string_view spelling) { return next().Is(spelling) && Take().Is(spelling); }

  Operation& Write(Operation::Kind kind) {
    Operation& operation = *formula_.column.add_operations();
    operation.set_kind(kind);
    return operation;
  }

  // The last operation if it fetches a field, which is then the whole of the last operand.
  Operation* LastField() {
    Operation& last = *formula_.column.mutable_operations()->rbegin();
    return last.kind() == Operation::FIELD ? &last : nullptr;
  }

  template <typename... Pieces>
  absl::Status Error(const Token& at, const Pieces&... pieces) const {
    return FormulaError(text_, at.offset, absl::StrCat(pieces...));
  }

  absl::Status Unexpected(absl::string_view expected) const {
    if (next().kind == Token::kEnd) return Error(next(), "it ends where ", expected, " is needed.");
    return Error(next(), Quote(next().text), " stands where ", expected, " is needed.",
                 next().kind == Token::kSymbol ? "" : " Backticks quote a column's name.");
  }

  // Takes operators that bind at least as tightly as `least`.
  absl::Status ParseExpression(int least, int depth) {
    RETURN_IF_ERROR(ParseOperand(least, depth));
    bool has_compared = false;
    while (true) {
      const Infix* infix =
          std::ranges::find_if(kInfixes, [&](const Infix& it) { return next().Is(it.spelling); });
      if (infix == std::end(kInfixes) || infix->binding < least) return absl::OkStatus();
      if (infix->binding == kComparison && std::exchange(has_compared, true)) {
        return Error(next(), "comparisons are chained. Join them with 'and'.");
      }
      Take();
      if (next().kind == Token::kText) {
        RETURN_IF_ERROR(CompareWithText(infix->kind, Take()));
        continue;
      }
      // A power groups to the right, and its exponent may have a sign.
      const bool is_power = infix->binding == kPower;
      RETURN_IF_ERROR(ParseExpression(is_power ? kSign : infix->binding + 1, depth + is_power));
      Write(infix->kind);
    }
  }

  absl::Status ParseOperand(int least, int depth) {
    if (depth > kMostFormulaDepth) {
      return Error(next(), "it is nested deeper than the limit of ", kMostFormulaDepth,
                   ". Derive a part of it as a column of its own.");
    }
    if (TakeIf("+")) return ParseExpression(kSign, depth + 1);
    if (next().Is("-") || (next().Is("not") && least <= kNot)) {
      const bool is_sign = Take().Is("-");
      RETURN_IF_ERROR(ParseExpression(is_sign ? kSign : kNot, depth + 1));
      Write(is_sign ? Operation::NEGATE : Operation::NOT);
    } else if (TakeIf("(")) {
      RETURN_IF_ERROR(ParseExpression(kOr, depth + 1));
      if (!TakeIf(")")) return Unexpected("')'");
    } else if (next().kind == Token::kNumber) {
      Write(Operation::CONSTANT).set_constant(*ParseNumber(Take().text));
    } else if (next().kind == Token::kWord || next().kind == Token::kQuotedName) {
      const Token& name = Take();
      if (name.kind == Token::kWord && TakeIf("(")) return ParseCall(name, depth + 1);
      const absl::StatusOr<int> field = FindField(name.text, fields_);
      if (!field.ok()) return Error(name, field.status().message());
      Write(Operation::FIELD).set_field(*field);
    } else {
      return Unexpected("a number or a column");
    }
    return absl::OkStatus();
  }

  absl::Status ParseCall(const Token& name, int depth) {
    const Function* function =
        std::ranges::find(kFunctions, absl::string_view(name.text), &Function::name);
    if (function == std::end(kFunctions)) {
      std::vector<std::string> names;
      for (const Function& known : kFunctions) names.emplace_back(known.name);
      return Error(name, Quote(name.text),
                   " is not a function. They are: ", absl::StrJoin(names, ", "), ".",
                   DidYouMean(name.text, names));
    }
    int count = 0;
    do {
      RETURN_IF_ERROR(ParseExpression(kOr, depth));
      ++count;
    } while (TakeIf(","));
    if (!TakeIf(")")) return Unexpected("')'");
    if (const int needed = FindOperator(function->kind)->operands; count != needed) {
      return Error(name, name.text, " takes ", Counted(needed, "argument"), ", not ", count, ".");
    }
    if (Operation* field = LastField();
        field != nullptr && function->kind == Operation::IS_MISSING) {
      field->set_kind(Operation::FIELD_IS_MISSING);
    } else {
      Write(function->kind);
    }
    return absl::OkStatus();
  }

  absl::Status CompareWithText(Operation::Kind comparison, const Token& value) {
    Operation* operation = LastField();
    if (operation == nullptr || fields_[operation->field()].kind != FieldKind::kCategory ||
        (comparison != Operation::EQUAL && comparison != Operation::NOT_EQUAL)) {
      return Error(value,
                   "a text in quotes may only follow a category column and == or !=. "
                   "Backticks quote a column's name.");
    }
    const Field& field = fields_[operation->field()];
    operation->set_kind(Operation::FIELD_HAS_CODE);
    operation->set_code(FindWrittenValue(field, value.text));
    if (operation->code() == kUnknownCode) {
      formula_.doubts.push_back(absl::StrCat("No training row has ", Quote(value.text), " in ",
                                             Quote(field.name), ", so nothing will equal it.",
                                             DidYouMean(value.text, *field.values)));
    }
    if (comparison == Operation::NOT_EQUAL) Write(Operation::NOT);
    return absl::OkStatus();
  }

  absl::string_view text_;
  // Those that are left.
  std::span<const Token> tokens_;
  const Schema& fields_;
  Formula formula_;
};

}  // namespace

absl::StatusOr<Formula> ParseFormula(absl::string_view text, const Schema& fields) {
  ASSIGN_OR_RETURN(const std::vector<Token> tokens, Tokenize(text));
  if (tokens.size() > kMostOperations) {
    return InputError("the formula has more than the limit of ", kMostOperations,
                      " names, numbers and signs. Derive a part of it as a column of its own.");
  }
  return Parser(text, tokens, fields).Parse();
}

}  // namespace tabserve
