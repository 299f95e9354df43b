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
  - lightgbm=*=cpu*
  - py-xgboost=*=cpu*
  - pandas
  - pyarrow
  - pytest
  - ruff
  - mypy
  - pandas-stubs
  - types-protobuf
  - grpcio-tools
  - python-build
  - hatchling
  - pip
  - pyyaml
