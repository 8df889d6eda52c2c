from kenzan.core.tree import Node
from kenzan.meaning.dependence import refuse_held
from kenzan.meaning.scope import Scope


def refuse_misleading(claim: Node, scope: Scope, offset: int) -> None:
    refuse_held(claim, scope, offset)
