description: >-
  Protein structures with a class each. `path` names PDB or mmCIF files (which may be gzipped), or folders and tar or zip
  archives of them. A file's id is its name without suffixes, in any letter case.
type: object
additionalProperties: false
required: [labels]
properties:
  labels:
    description: A table with a header, and a row for each structure.
    type: string
    minLength: 1
  id_column:
    description: The column that names the structure's file.
    type: string
    minLength: 1
    default: id
  class_column:
    description: The column of classes.
    type: string
    minLength: 1
    default: class
  resolution_column:
    description: >-
      The column of resolutions in Å. Where a cell is empty, or the table lacks the default column, the structure's file
      gives the resolution.
    type: string
    minLength: 1
    default: resolution
  default_resolution:
    description: The resolution in Å of structures that have none, such as predicted ones. Without it, they are left out.
    type: number
    exclusiveMinimum: 0
    maximum: 100
  region_column:
    description: >-
      A column of the parts to use, in SCOP's notation and the authors' numbering: `A:`, `A:12-140` or `A:1-80,B:5-60`.
      By default, all protein chains.
    type: string
    minLength: 1
  per_class:
    description: Keep this many structures of each class, the first in order of id among those with a resolution.
    type: integer
    minimum: 1
  sheet:
    description: The sheet of the labels, where a workbook has several with content.
    type: string
  astral:
    description: >-
      Builds the two `downloads` that have no address, a `.tar.gz` of Cα traces and the tab-separated labels, from SCOP's
      domains. A domain is usable if its entry states a resolution and has coordinates for 90% of its sequence.
    type: object
    additionalProperties: false
    required: [url, superfamilies]
    properties:
      url:
        description: An ASTRAL sequence file, whose headers give each domain's superfamily, entry and region.
        type: string
        pattern: "^https?://.+/[^/.][^/]*$"
      superfamilies:
        description: The classes, such as `b.18.1`.
        type: array
        minItems: 2
        uniqueItems: true
        items: {type: string, pattern: '^[a-z]\.\d+\.\d+$'}
      pdb_url:
        description: The address of an entry in PDB format, with `{id}` for its code.
        type: string
        pattern: '^https?://.*\{id\}'
        default: https://files.rcsb.org/download/{id}.pdb
