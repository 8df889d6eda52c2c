"""What the workers are asked about a page that declares nothing."""

from dataclasses import dataclass

from kenzan.infer.kinds import Kinds
from kenzan.infer.notes import Link


@dataclass(frozen=True)
class AuditRows:
    """Answered with an outcome for each row, whose `facts` are the offsets of the premises that it rests on."""

    rows: tuple[Link, ...]
    premises: tuple[Link, ...]
    kinds: Kinds
