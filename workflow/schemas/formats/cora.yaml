description: McCallum's archive `cora-classify.tar.gz`, read as word frequencies of titles.
type: object
additionalProperties: false
properties:
  positive:
    description: The top-level subjects of the positive class. The default is the grouping of Tajima et al.
    type: array
    minItems: 1
    items: {type: string}
    default: [Information Retrieval, Artificial Intelligence, Operating Systems, Hardware and Architecture, Programming]
