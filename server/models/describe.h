// A model as the describing calls of both protocols give it.
#pragma once

#include "inference/open_inference.pb.h"

#include "tabserve/server/models/catalog.h"
#include "tabserve/v1/prediction.pb.h"

namespace tabserve::server {

void Describe(const Catalog& catalog, v1::ListModelsResponse& out);
void Describe(const Model& model, const Model::Member& member, v1::GetModelResponse& out);
void Describe(const Model& model, const Model::Member& member,
              inference::ModelMetadataResponse& out);

}  // namespace tabserve::server
