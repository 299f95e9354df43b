apiVersion: v2
name: tabserve
description: Serves tabular models over gRPC, with scheduled retraining, alerts and a dashboard.
type: application
version: 0.1.0
appVersion: 0.1.0
# For the Jobs' backoffLimitPerIndex.
kubeVersion: ">=1.29.0-0"
