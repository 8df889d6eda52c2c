"""From a document to trees: text -> math spans -> tokens -> chains -> one parser. It knows no meanings."""
