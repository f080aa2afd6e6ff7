# The route that needs no compiler. Then, in this folder: pip install --no-deps -e .
name: vclab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - anywidget
  - av
  - ipywidgets
  - joblib
  - jupyterlab
  - librosa
  - matplotlib-base
  - nbval
  - numba
  - numpy
  - pandas
  - pillow
  - platformdirs
  - pooch
  - py-opencv=4
  - pysoundfile
  - pytest
  - pyworld
  - requests
  - scikit-learn
  - scipy
  - setuptools<81
  - soxr-python
  - tenacity
  - threadpoolctl
  - tqdm
  - typer
  - pip
  - pip:
      - pocketsphinx
