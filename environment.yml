# From the checkout: micromamba create -f environment.yml && micromamba activate signfit && pip install --no-deps -e .
name: signfit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  # conda-forge has no Snakemake, so the pinned libraries all come through pip.
  - pip:
      - -r requirements.txt
