"""The parser's rules for functions, big operators, calculus and linear algebra. `grammar` lists them."""
