# For a machine that lacks Python 3.15 or a compiler. The libraries are those of pyproject.toml.
name: vclab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - c-compiler
  - cxx-compiler
  - make
  - pip
  - pip:
      - -e .[test]
