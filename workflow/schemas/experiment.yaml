description: The keys that every experiment takes.
type: object
required: [study]
properties:
  study:
    description: The protocol to run.
    type: string
  dataset:
    description: The name of a data set, or a list of names. Those that cannot be fetched are left out and listed.
    type: array
    items: {type: string}
    uniqueItems: true
    default: []
  per_dataset:
    description: "Parameters that differ for one data set, as `{NAME: {KEY: VALUE}}`."
    type: object
    additionalProperties: {type: object}
    default: {}
  title:
    description: The heading of its page; by default its name.
    type: string
    default: ""
  seed:
    description: The seed of all its random draws.
    type: integer
    minimum: 0
    default: 0
  paper:
    description: The file in `config/published/` whose claims it tests.
    type: [string, "null"]
    default: null
  demo:
    description: Whether the `demo` target runs it.
    type: boolean
    default: false
