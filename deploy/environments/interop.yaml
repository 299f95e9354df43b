# Outside clients and reference implementations for `./run interop`.
channels: [conda-forge]
dependencies:
  - python=3.12
  - grpcurl
  - tritonclient
  - grpcio
  - protobuf
  - python-rapidjson
  - scikit-learn=1.8
  - imbalanced-learn
  - pandas
  - pytest
  - ruff
