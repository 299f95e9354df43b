// The two prediction services. Calls that describe things are plain synchronous methods. Those that
// predict are raw: they arrive as bytes on the completion queues (see calls.h).
#pragma once

#include "inference/open_inference.grpc.pb.h"

#include "tabserve/server/models/catalog.h"
#include "tabserve/server/rpc/lifecycle.h"
#include "tabserve/v1/prediction.grpc.pb.h"

namespace tabserve::server {

class PredictionService final
    : public v1::PredictionService::WithRawMethod_Predict<
          v1::PredictionService::WithRawMethod_PredictStream<v1::PredictionService::Service>> {
 public:
  explicit PredictionService(const LiveCatalog& catalog) : catalog_(catalog) {}

  grpc::Status GetModel(grpc::ServerContext*, const v1::GetModelRequest* request,
                        v1::GetModelResponse* response) override;
  grpc::Status ListModels(grpc::ServerContext*, const v1::ListModelsRequest*,
                          v1::ListModelsResponse* response) override;

 private:
  const LiveCatalog& catalog_;
};

class InferenceService final : public inference::GRPCInferenceService::WithRawMethod_ModelInfer<
                                   inference::GRPCInferenceService::Service> {
 public:
  InferenceService(const LiveCatalog& catalog, const Lifecycle& lifecycle)
      : catalog_(catalog), lifecycle_(lifecycle) {}

  grpc::Status ServerLive(grpc::ServerContext*, const inference::ServerLiveRequest*,
                          inference::ServerLiveResponse* response) override;
  grpc::Status ServerReady(grpc::ServerContext*, const inference::ServerReadyRequest*,
                           inference::ServerReadyResponse* response) override;
  grpc::Status ModelReady(grpc::ServerContext*, const inference::ModelReadyRequest* request,
                          inference::ModelReadyResponse* response) override;
  grpc::Status ServerMetadata(grpc::ServerContext*, const inference::ServerMetadataRequest*,
                              inference::ServerMetadataResponse* response) override;
  grpc::Status ModelMetadata(grpc::ServerContext*, const inference::ModelMetadataRequest* request,
                             inference::ModelMetadataResponse* response) override;

 private:
  const LiveCatalog& catalog_;
  const Lifecycle& lifecycle_;
};

}  // namespace tabserve::server
