#include "tabserve/server/rpc/services.h"

#include "tabserve/base/status.h"
#include "tabserve/base/version.h"
#include "tabserve/server/models/describe.h"
#include "tabserve/server/rpc/dispatcher.h"
#include "tabserve/server/wire/parse.h"

namespace tabserve::server {
namespace {

template <typename Response>
absl::Status DescribeVersion(const LiveCatalog& catalog, absl::string_view name,
                             VersionNumber version, Response& response) {
  ASSIGN_OR_RETURN(const std::shared_ptr<const Model> model, catalog.Find(name));
  ASSIGN_OR_RETURN(const Model::Member* member, model->Find(version));
  Describe(*model, *member, response);
  return absl::OkStatus();
}

}  // namespace

grpc::Status PredictionService::GetModel(grpc::ServerContext*, const v1::GetModelRequest* request,
                                         v1::GetModelResponse* response) {
  return ToGrpc(DescribeVersion(catalog_, request->model(), request->version(), *response));
}

grpc::Status PredictionService::ListModels(grpc::ServerContext*, const v1::ListModelsRequest*,
                                           v1::ListModelsResponse* response) {
  Describe(*catalog_.Get(), *response);
  return grpc::Status::OK;
}

grpc::Status InferenceService::ServerLive(grpc::ServerContext*, const inference::ServerLiveRequest*,
                                          inference::ServerLiveResponse* response) {
  response->set_live(true);
  return grpc::Status::OK;
}

grpc::Status InferenceService::ServerReady(grpc::ServerContext*,
                                           const inference::ServerReadyRequest*,
                                           inference::ServerReadyResponse* response) {
  response->set_ready(lifecycle_.is_ready());
  return grpc::Status::OK;
}

// Clients poll this until a model is there, so an unknown one is not ready, and is no error.
grpc::Status InferenceService::ModelReady(grpc::ServerContext*,
                                          const inference::ModelReadyRequest* request,
                                          inference::ModelReadyResponse* response) {
  const auto model = catalog_.Find(request->name());
  response->set_ready(model.ok() && (*model)->Find(InferVersion(request->version())).ok());
  return grpc::Status::OK;
}

grpc::Status InferenceService::ServerMetadata(grpc::ServerContext*,
                                              const inference::ServerMetadataRequest*,
                                              inference::ServerMetadataResponse* response) {
  response->set_name("tabserve");
  response->set_version(ProductVersion());
  return grpc::Status::OK;
}

grpc::Status InferenceService::ModelMetadata(grpc::ServerContext*,
                                             const inference::ModelMetadataRequest* request,
                                             inference::ModelMetadataResponse* response) {
  return ToGrpc(
      DescribeVersion(catalog_, request->name(), InferVersion(request->version()), *response));
}

}  // namespace tabserve::server
