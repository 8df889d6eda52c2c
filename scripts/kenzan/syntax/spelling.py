"""The many ways in which people type one thing."""

import unicodedata


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi
    rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi
    Psi Omega varGamma varDelta varTheta varLambda varSigma varPhi varPsi varOmega ell hbar"""
)
SPELLINGS = {
    r"\le": r"\leq \leqq \leqslant ≤ ≦",
    r"\ge": r"\geq \geqq \geqslant ≥ ≧",
    r"\ne": r"\neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    ":=": r"\coloneqq \coloneq \triangleq ≔",
    "=:": r"\eqqcolon",
    ":": r"\colon",
    "-": "− –",
    ",": "、",
    ".": "。",
    r"\cdot": r"* \ast · ・ ⋅ \cdotp",
    r"\times": "×",
    r"\pm": "±",
    r"\mp": "∓",
    "/": r"\div ÷",
    r"\infty": r"\infin ∞",
    r"\in": r"\isin ∈",
    r"\to": r"\rightarrow \longrightarrow \rarr →",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow ⇔",
    r"\implies": r"\Rightarrow \Longrightarrow ⇒",
    r"\impliedby": r"\Leftarrow \Longleftarrow",
    r"\land": r"\wedge",
    r"\lor": r"\vee",
    r"\because": "∵",
    r"\therefore": "∴",
    r"\forall": "∀",
    r"\propto": r"\varpropto ∝",
    r"\approx": r"\simeq \fallingdotseq \risingdotseq \doteq \thickapprox ≒ ≈ ≃",
    r"\equiv": "≡",
    r"\perp": r"\bot \Perp \indep \upmodels ⊥ ⫫",
    r"\partial": "∂",
    r"\nabla": "∇",
    r"\langle": r"\lang",
    r"\rangle": r"\rang",
    r"\square": r"\blacksquare \Box \qed \qedsymbol \checkmark □ ■ ∎",
    r"\dots": r"\cdots \ldots \dotsb \dotsc \dotsm … ⋯",
    r"\frac": r"\dfrac \tfrac \cfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\log": r"\ln",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "|": r"\vert",
    r"\|": r"\Vert",
    r"\mid": r"\parallel",
    r"\top": r"\intercal",
    "'": "′",
    r"\bar": r"\overline",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\overset": r"\stackrel",
    r"\mathrm": r"\operatorname \operatornamewithlimits \mathsf",
    r"\boldsymbol": r"\bm \mathbf \pmb \bold \mathbfit \symbf",
    r"\mathbb": r"\Bbb \mathbbm \mathds",
    r"\text": r"\textrm \mbox \hbox \textsf \textnormal \textup \texttt",
    r"\quad": r"\qquad",
    r"\hspace": r"\mspace",
    "\\\\": r"\cr \newline",
}
ALIASES = {spelling: word for word, spellings in SPELLINGS.items() for spelling in spellings.split()}
ALIASES |= {chr(ord(char) + 0xFEE0): char for char in "=+-()[],.<>|/!:;0123456789"}
ALIASES |= {chr(code + 0xFEE0): chr(code) for code in (*range(65, 91), *range(97, 123))}
ALIASES |= {"\\" + name: rf"\mathbb{{{name[0]}}}" for name in ("Reals", *"RNZQC")}
for _code in range(0x391, 0x3CA):
    _case, _, _letter = unicodedata.name(chr(_code), "? ? ?").replace("LAMDA", "LAMBDA").split()[-3:]
    if (_command := "\\" + (_letter.title() if _case == "CAPITAL" else _letter.lower())) in GREEK:
        ALIASES[chr(_code)] = _command

# What upright words stand for; any other word is a name.
WORDS = {
    **{name[1:]: name for name in commands("exp log sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan")},
    **{name[1:]: name for name in commands("det max min sup inf lim arg")},
    **dict.fromkeys(["Tr", "trace"], r"\mathrm{tr}"),
    **dict.fromkeys(["var", "V"], r"\mathrm{Var}"),
    "ln": r"\log",
    "cov": r"\mathrm{Cov}",
    "sign": r"\mathrm{sgn}",
    "E": r"\mathbb{E}",
}
SILENT = commands(
    """displaystyle textstyle scriptstyle limits nolimits nonumber notag mathstrut strut allowbreak hline
    small large Large normalsize footnotesize scriptsize tiny ! negthinspace it"""
)
SPACES = commands(", : ; > quad enspace thinspace space") | {"~", "\\ ", "\\\n", "\\　"}
SIZES = commands(
    "left right middle " + " ".join(size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm"))
)
FONTS = commands("mathrm boldsymbol mathcal mathscr mathbb mathfrak mathtt")
SWITCHES = {r"\rm": r"\mathrm", r"\sf": r"\mathrm", r"\bf": r"\boldsymbol", r"\cal": r"\mathcal"}
ACCENTS = commands("bar hat tilde vec dot ddot check breve")
ARITY = {r"\frac": 2, r"\binom": 2, "^": 1, "_": 1}
TEXTS = commands("text textbf textit")
STACKS = commands("underset overset")
LABELLED_ARROWS = {
    r"\xrightarrow": r"\to",
    r"\xRightarrow": r"\implies",
    r"\xLeftrightarrow": r"\iff",
    r"\xlongequal": "=",
}
# What stands under or over one of these is its range.
BIG_OPERATORS = commands("sum prod int max min sup inf lim mathbb{E} mathrm{Var} mathrm{Cov}")
# Decoration: how many arguments to drop, and whether the next one is kept.
DECORATIONS = {
    **dict.fromkeys(commands("color phantom hphantom vphantom vspace require"), (1, False)),
    **dict.fromkeys(commands("textcolor colorbox class"), (1, True)),
    **dict.fromkeys(commands("underbrace overbrace underline boxed cancel bcancel xcancel smash substack"), (0, True)),
    **dict.fromkeys(commands("mathit mathop mathrel mathbin mathord mathclap lefteqn"), (0, True)),
}
TABLES = {"matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "smallmatrix", "array", "cases", "dcases", "rcases"}
ALIGNMENTS = {"align", "aligned", "alignat", "alignedat", "xalignat", "xxalignat", "flalign", "eqnarray", "split"}
ALIGNMENTS |= {
    "gather",
    "gathered",
    "equation",
    "multline",
    "multlined",
    "displaymath",
    "math",
    "subequations",
    "dmath",
}

ORDERINGS = frozenset({"=", "<", ">", r"\le", r"\ge", r"\ne"})
LOGIC = commands("iff implies impliedby therefore")
# Statements that no computation can settle.
UNEVALUATED = commands(
    """sim approx cong equiv to rightsquigarrow asymp ll gg lesssim gtrsim
    subset subseteq supset supseteq perp succeq prec preceq mapsto leadsto searrow nearrow"""
)
RELATIONS = ORDERINGS | LOGIC | UNEVALUATED | commands("in notin propto succ") | {":=", "=:"}
AND = {r"\land", "かつ", "and"}
OR = {r"\lor", "または", "or"}
