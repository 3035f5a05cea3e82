"""The options of `fusion`."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    InstanceOf,
    PlainSerializer,
    Tag,
    model_validator,
)

from rtseg_bench import Options, SegmenterSpec

Rule = Literal["union", "intersection", "vote", "graph"]
LABEL_RULES = ("majority", "concat", "none")


def _name_of(source: str | SegmenterSpec) -> str:
    return source if isinstance(source, str) else source.name


Source = Annotated[str | InstanceOf[SegmenterSpec], PlainSerializer(_name_of)]


class MemberOptions(Options):
    name: Source
    options: dict[str, Any] = Field({})


Member = Annotated[
    Annotated[Source, Tag("name")] | Annotated[MemberOptions, Tag("object")],
    Discriminator(lambda member: "object" if isinstance(member, dict | MemberOptions) else "name"),
]


def _split_at_commas(members: object) -> object:
    if not isinstance(members, str):
        return members
    if members.lstrip().startswith(("[", "{")):
        raise ValueError('this is not a JSON list, such as ["paragraph", "markers"]')
    return [name.strip() for name in members.split(",") if name.strip()]


class FusionOptions(Options):
    members: Annotated[tuple[Member, ...], BeforeValidator(_split_at_commas)] = Field(
        ("sentence", "paragraph", "markers"),
        min_length=1,
        description='Names with commas between, or a JSON list of names and {"name", "options"}',
    )
    rule: Rule = Field("vote", description="Which of the members' boundaries are kept")
    threshold: int | None = Field(
        None, ge=1, description="Members that `vote` needs; null for a strict majority"
    )
    labels: str | None = Field("majority", description="majority, concat, none or a member's name")
    tolerance: int = Field(
        3, ge=0, description="Characters by which agreeing boundaries may differ"
    )

    @property
    def specified(self) -> list[MemberOptions]:
        return [m if isinstance(m, MemberOptions) else MemberOptions(name=m) for m in self.members]

    @property
    def names(self) -> list[str]:
        return [_name_of(member.name) for member in self.specified]

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        choices = [*LABEL_RULES, *self.names]
        if self.labels is not None and self.labels not in choices:
            raise ValueError(f"labels must be one of {', '.join(choices)}, not {self.labels!r}")
        if self.threshold and self.threshold > len(self.members):
            raise ValueError(f"{len(self.members)} members cannot give {self.threshold} votes")
        return self
