description: The top level of a config file.
type: object
additionalProperties: false
properties:
  datasets:
    description: Data sets by name. `false` removes a built-in one.
    type: object
    default: {}
  experiments:
    description: Experiments by name; each writes to `results/NAME/`. `false` removes a built-in one.
    type: object
    default: {}
  papers:
    description: Whether the default target includes the built-in experiments, those of the papers and the demo.
    type: boolean
    default: true
  mirror:
    description: A folder or URL laid out as `DATASET/FILE`, searched before the publishers. `SIGNFIT_MIRROR` overrides it.
    type: [string, "null"]
    default: null
  offline:
    description: Use only the mirror and what is on disk. `SIGNFIT_OFFLINE=1` does the same.
    type: boolean
    default: false
  strict:
    description: Stop with an error when a data set cannot be fetched, instead of listing its experiments as not run.
    type: boolean
    default: false
