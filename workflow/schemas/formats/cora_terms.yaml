description: Cora's titles as JSON. `path` maps each paper to the weights of its terms.
type: object
additionalProperties: false
required: [classes_file, words_file]
properties:
  classes_file:
    description: The papers of each subject.
    type: string
    minLength: 1
  words_file:
    description: The word of each term.
    type: string
    minLength: 1
  positive:
    description: The top-level subjects of the positive class. The default is the grouping of Tajima et al.
    type: array
    minItems: 1
    items: {type: string}
    default: [Information Retrieval, Artificial Intelligence, Operating Systems, Hardware and Architecture, Programming]
