"""The operations that a tree is made of. Each has a row in `operations.OPERATIONS`."""

from enum import StrEnum, auto


class Op(StrEnum):
    # Leaves. A call applies an undefined function or family; `x_{#}` is x with one index.
    NUM = auto()
    VAR = auto()
    PI = auto()
    INFINITY = auto()
    CALL = auto()
    # Arithmetic. The arguments of `cases` are value, condition, value, condition...: the first that holds counts.
    ADD = auto()
    MUL = auto()
    DIV = auto()
    POW = auto()
    BINOM = auto()
    MAX = auto()
    MIN = auto()
    CASES = auto()
    # The functions of `vocabulary.PRIMITIVES`.
    EXP = auto()
    LOG = auto()
    SIN = auto()
    COS = auto()
    ATAN = auto()
    ASIN = auto()
    GAMMA = auto()
    DIGAMMA = auto()
    ERF = auto()
    ABS = auto()
    FLOOR = auto()
    # Binders: `name` is the variable, and the arguments are body, condition and domain.
    # `greatest` and `least` must be attained. The condition of `order` is its `kind`: O, o_p or O_p.
    SUM = auto()
    PROD = auto()
    INT = auto()
    SUP = auto()
    INF = auto()
    GREATEST = auto()
    LEAST = auto()
    LIM = auto()
    DIFF = auto()
    ALL = auto()
    ORDER = auto()
    GRADIENT = auto()  # the body is linear in the variable, a matrix: this is the matrix of its coefficients
    KIND = auto()
    # The expectation over every draw of the independent families.
    EXPECT = auto()
    # Statements. The `name` of a `rel` is its sign.
    REL = auto()
    AND = auto()
    OR = auto()
    NOT = auto()
    IMPLIES = auto()
    IFF = auto()
    MEMBER = auto()
    # Domains: consecutive integers, real numbers, an abstract set, the matrices of one size, listed values,
    # where a limit goes, and the same for the limits that `[F]_a^b` stands for.
    RANGE = auto()
    INTERVAL = auto()
    SET = auto()
    MATRICES = auto()
    VALUES = auto()
    APPROACH = auto()
    END = auto()
    # Matrices. A `matrix` is written out in rows, of numbers or of blocks.
    SCALE = auto()
    MATMUL = auto()
    TRANSPOSE = auto()
    INVERSE = auto()
    ROOT = auto()  # the positive definite square root of a matrix that is declared positive definite
    DET = auto()
    TRACE = auto()
    ENTRY = auto()
    IDENTITY = auto()
    MATRIX = auto()
    ROW = auto()
    UNIT = auto()  # the column of a given size with a 1 at a given index
    SIZED = auto()  # a bound variable that is a matrix, with its rows and columns
    # Only while a formula is being read: no problem holds these.
    NAMED = auto()
    NORM = auto()
    DIFFERENTIAL = auto()
    DOTS = auto()
    ORDER_SYMBOL = auto()
    ANY_SIZE = auto()
    JACOBIAN = auto()  # its matrix, or the determinant where a number is needed
    DIAG = auto()
