"""From a file to its steps: text -> math spans -> tokens -> chains -> trees."""
