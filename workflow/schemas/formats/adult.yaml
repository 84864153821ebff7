description: UCI's Adult census data. `path` is `adult.data`.
type: object
additionalProperties: false
required: [test_file]
properties:
  test_file:
    description: The file `adult.test`, whose rows are marked as the test side.
    type: string
    minLength: 1
