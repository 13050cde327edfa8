"""The grammar of conditions: "if the drawer is open", "unless there is a pan"."""

from dataclasses import replace

import pyparsing as pp

from lmm3dp_core.scene import GRIPPER
from lmm3dp_planner.kitchen import OBJECT
from lmm3dp_planner.offline.meaning import Check, Condition, Group, Phrase, Quantity
from lmm3dp_planner.offline.phrases import Phrases, says_fully
from lmm3dp_planner.offline.words import Lexicon, Parser, build, build_quoting, joined

ONCE = "once|after|when|as soon as"
# After "if", these ask whether the action itself can be done.
POSSIBLE = (
    "possible|you can|available|present|there is one|there are any|there is any|any|you see one"
    "|you see it|you see any|you see them|you can find it|you find it|you can see it|you find one"
    "|you can find one|you can see one|you find any|it is there|they are there|it is available"
    "|it is present|it exists|it fits|they fit|there is room|there is space|you have one"
    "|one is available|that is possible|it is possible"
)
IMPOSSIBLE = (
    "you can not|that is not possible|it is not possible|that fails|it is not there|it is missing"
    "|there is none|there is not one|it is not available|it is unavailable|it is absent|it is gone"
    "|it does not fit|there is no room|you can not find it|you do not see it|you can not see it"
    "|that is not there|that is missing|that is unavailable|that is not available"
    "|that one is missing|that one is not there|it is not present"
)


def condition_grammar(say: Lexicon, phrases: Phrases) -> Parser:
    any_of_them = build_quoting(
        say("any|any of them"),
        lambda text, start: (Phrase(text, start, (), quantity=Quantity.ALL, pronoun=True),),
    )
    items, adverbs = phrases.subject | any_of_them, phrases.adverbs
    is_ = say("is|are|happens to be") + adverbs + say.flag("not") + adverbs
    absent = say.meaning(
        {"there|present|available|visible|here|around": False}
        | {"missing|absent|unavailable|gone": True}
    )
    none = say.meaning(
        {
            "there is|there are|you see|you can see|you find|you can find|you have": False,
            "there is no|there are no|there is not|there are not|you see no|you do not see"
            "|you can not see|you can not find|you do not find|you do not have": True,
        }
    )
    holding = say("you are") + adverbs + say.flag("not") + adverbs + say("holding")
    hand_free = say("the gripper|your gripper|your hand|the hand") + is_ + say("empty|free")

    def exists(negated: bool, things: Group, at: Group) -> Check:
        one_will_do = tuple(replace(each, count=each.count or 1) for each in things)
        return Check(one_will_do, "", at, negated)

    check = pp.MatchFirst(
        [
            build(holding + items, lambda no, x: replace(exists(no, x, ()), state=GRIPPER)),
            build(hand_free, lambda no: Check(phrases.implied("", OBJECT), GRIPPER, (), not no)),
            build(none + adverbs + items + pp.Opt(phrases.location, default=()), exists),
            build(items + is_ + phrases.location, lambda x, no, at: Check(x, "", at, no)),
            build(items + is_ + phrases.state, lambda x, no, state: Check(x, state, (), no)),
            build(items + is_ + absent, lambda x, no, gone: Check(x, negated=no != gone)),
        ]
    )
    one = build_quoting(check + adverbs + say.maybe("yet"), _qualified)
    either = build(one + say("or") + joined(one, say("or")), lambda a, b: Condition(a + b, True))
    checks = either | build(joined(one, say("and")), Condition)
    if_ = say("if|only if|in case|as long as|provided|provided that")
    once = build(say(ONCE) + checks, lambda condition: replace(condition, awaited=True))
    return if_ + checks | build(say("unless") + checks, _negated) | once


def _qualified(text: str, _: int, check: Check) -> tuple[Check]:
    jointly = bool({"both", "all"} & {*text.replace("all the way", "").split()})
    return (replace(check, jointly=jointly, fully=says_fully(text)),)


def _negated(condition: Condition) -> Condition:
    checks = tuple(replace(check, negated=not check.negated) for check in condition.checks)
    return Condition(checks, either=not condition.either)
