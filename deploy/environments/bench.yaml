# The peers that `./run bench` measures against.
channels: [conda-forge]
dependencies:
  - python=3.11
  - scikit-learn<1.8  # scikit-learn-intelex needs it
  - scikit-learn-intelex
  - imbalanced-learn
  - pandas
  - pyarrow
  - lightgbm=*=cpu*
  - py-xgboost=*=cpu*
  - catboost
  - optuna
  - onnxruntime=*=*cpu
  - onnxruntime-cpp=*=*cpu
  - skl2onnx
  - onnxmltools
  - treelite
  - grpcio
  - grpcio-tools
