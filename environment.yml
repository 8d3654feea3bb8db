# The course's environment for conda, mamba and Binder. The ranges are those of pyproject.toml.
name: rbm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  # The library
  - biopython>=1.85
  - filelock>=3.13
  - ipykernel>=6.17.1,!=7.0.0,!=7.0.1
  - ipython>=7.34
  - ipywidgets>=7.7.1
  - joblib>=1.5
  - matplotlib-base>=3.9
  - networkx>=3.3
  - numba>=0.61
  - numpy>=2
  - pillow>=10
  - scipy>=1.14
  - threadpoolctl>=3.5
  - tqdm>=4.66
  # The course
  - jupyterlab>=4.3
  - pandas>=2.2.2
  - pytorch-cpu>=2.6
  - scikit-learn>=1.6
  # Experiments on a cluster
  - distributed>=2024.8
  # Slides and the website
  - furo>=2024.8.6
  - markdown-it-py>=3
  - mdit-py-plugins>=0.4.1
  - myst-nb>=1.2
  - pygments>=2.17
  - sphinx>=8
  # The tests
  - arviz-stats>=0.8
  - hatchling>=1.27
  - hypothesis>=6.100
  - mpmath>=1.3
  - mypy>=1.13
  - nbclient>=0.10
  - nbformat>=5.10.4
  - nbval>=0.11
  - packaging>=24.2
  - playwright-python>=1.48
  - pytest>=8.2
  - pyyaml>=6
  - ruff>=0.9
  # nbgrader, the copies of MathJax and reveal.js, and rbm_lib itself, linked to this folder
  - pip
  - pip:
      - nbgrader>=0.9.6
      - sphinx-mathjax-offline>=0.0.2
      - sphinx-revealjs>=3.2.1
      - --editable .
