"""The grammar of instructions. Every word is read, or the whole instruction is refused."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pyparsing as pp

from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_planner.forms import EMPTY, TARGET, Fact, Form
from lmm3dp_planner.kitchen import CONTAINER, DOOR, OBJECT, SURFACE
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.offline.meaning import (
    Achieve,
    Action,
    Check,
    Clause,
    Condition,
    Group,
    Mention,
    Move,
    Phrase,
    Quantity,
    Remove,
    Stack,
    Touch,
    groups,
    not_understood,
)
from lmm3dp_planner.offline.phrases import Phrases, excepting, located
from lmm3dp_planner.offline.words import Lexicon, Parser, build, joined, many, tokenised

Actions = tuple[Action, ...]
Clauses = tuple[Clause, ...]

_PUT = (
    "put|place|move|set|drop|lay|bring|take|carry|transfer|stick|pop|toss|throw|store|stow|deposit"
    "|get|leave|keep|return|load|add|insert|position|relocate|shift|stash|hide|chuck|dump|collect"
    "|gather|gather up|pack|tuck|tidy|slip|lower|rest|deliver|send|stand|sit|stack|nest|plop|use"
    "|pick and place|put down|set down|put away|put back|pile|i want|i need|i would like"
)
_TAKE = "take|get|remove|pull|lift|fish|move|bring|pick|grab|clear|retrieve|fetch|extract"
_OPENERS = (
    "can you|could you|would you|will you|would you mind|do you mind|i want you to|i need you to"
    "|i would like you to|go ahead and|go and|try to|let us|you should|you must|you need to"
    "|you have to|your task is to|your job is to|the task is to|the goal is to|be sure to"
    "|make sure to|make sure you|remember to|do not forget to|help me|help me to|hey|hi|hello|robot"
    "|ok|okay|now|just|simply|also|first|firstly|first of all|second|secondly|third|next|then"
    "|finally|lastly|afterwards|afterward|after that|after this|start by|begin by|finish by"
    "|when you are done|once you are done|when done|once done|when that is done|once that is done"
    "|when you are finished|when finished|at the end|in the end|time to|it is time to|so"
)
_CLOSERS = (
    "now|too|as well|also|again|first|afterwards|afterward|next|at the end|when you are done"
    "|when done|one by one|one at a time|one after the other|all the way|fully|completely|properly"
    "|if necessary|if needed|as needed|if you need to|would you|will you|can you|could you|robot"
    "|right now|right away|if you do not mind|if you would"
)


class Grammar:
    def __init__(self, library: SkillLibrary) -> None:
        self._library = library
        self._say = say = Lexicon()
        self._phrases = Phrases(library.kitchen, say)
        self._counter = partial(self._phrases.implied, "the counter", COUNTER)
        self._openers = pp.ZeroOrMore(say(_OPENERS) + say.maybe(",|:"))
        self._closers = pp.ZeroOrMore(say.maybe(",") + say(_CLOSERS) + ~~self._boundary())
        self._and = pp.OneOrMore(say(",|and|then|but|(|)"))
        self._gap = pp.ZeroOrMore(say(".|,|and|but|(|)|:"))
        self._text = self._gap + many(self._sentence() + self._gap)

    def parse(self, text: str) -> list[Clause]:
        words = tokenised(text)
        unknown = dict.fromkeys(word for word in words.split() if word not in self._say.known)
        if unknown:
            raise not_understood(", ".join(map(repr, unknown)))
        _, (sentences,), end = pp.Located(self._text).parse_string(words)
        if rest := words[end:].strip(" ."):
            raise not_understood(repr(rest))
        clauses = [clause for sentence in sentences for clause in sentence]
        if not clauses:
            raise not_understood(f"what to do in {text!r}")
        return clauses

    def _boundary(self) -> Parser:
        return pp.StringEnd() | self._say(
            ".|,|(|)|and|or|nor|but|then|if|unless|otherwise|else|before|after|without|while|when"
            f"|once|so|as long as|provided|only if|in case|by|{_CLOSERS}"
        )

    # Sentences: order, negation and conditions.

    def _sentence(self) -> Parser:
        say, condition = self._say, self._condition()
        actions = self._actions()
        asked = build(actions, lambda actions: tuple(map(Clause, actions)))
        clause = self._openers + (self._prohibition(actions) | asked) + self._closers
        possible = build(say.maybe(",") + say("if") + self._possible(), lambda: ())
        provided = possible | say.maybe(",|(|, but|but") + condition + say.maybe(")")
        guarded = build(clause + pp.Opt(provided + self._closers, default=None), _guard_if_any)

        sentence = pp.Forward()
        pause = say.maybe(",") + say.maybe("then")
        then = joined(guarded, self._and + ~condition)
        leading = build(self._openers + condition + pause + then, lambda c, x: _guard(x, c, True))
        otherwise = self._gap + say("otherwise|else|or else|if not|failing that|if that fails")
        unable = self._gap + say("if") + self._impossible()
        lacking = self._gap + condition
        instead = self._substitute() + ~~self._boundary()
        branch = pause + (sentence | then | instead)
        alternative = build(otherwise | unable, lambda: ()) + branch | lacking + branch

        def with_alternative(first: Parser) -> Parser:
            return build(first + alternative, _either_way) | first

        unit = with_alternative(leading | guarded)
        you = say.maybe("you|you have")
        chain = joined(guarded, say("and"))
        sentence <<= pp.MatchFirst(
            [
                build(self._openers + say("before") + you + chain + pause + chain, _swapped),
                build(self._openers + say("after|once") + you + chain + pause + chain, _in_order),
                build(unit + pp.Opt(self._timing(you, chain), default=(False, ())), _timed),
            ]
        )
        return sentence + ~~self._boundary()

    def _timing(self, you: Parser, chain: Parser) -> Parser:
        when = self._say.meaning({"before": False, "after|once": True})
        return build(self._say.maybe(",") + when + you + chain, lambda *parts: parts)

    def _prohibition(self, actions: Parser) -> Parser:
        say, group = self._say, self._phrases.group
        touch = say("touch|move|disturb|use|change") + (group + ~~self._boundary())
        banned = build(touch, lambda items: (Touch(items),)) | actions
        never = say("do not|do not ever|never|not|avoid|without|you must not|you should not")
        # "Do not open it and put the duck in" has two readings, so it has none.
        unclear = say("and") + ~(never | say("leave|keep"))
        alone = say("alone|untouched|be|where it is|where they are|as it is|as they are|as is")
        nothing = say("do nothing|do not move|do not do anything|stay still|stop|wait")
        forbidden = pp.MatchFirst(
            [
                never + joined(banned, say("or|nor|, or")) + ~unclear,
                build(say("leave|keep") + group + alone, lambda items: (Touch(items),)),
                build(
                    nothing + ~~self._boundary(),
                    lambda: (
                        Touch(self._phrases.implied("anything", *self._library.kitchen.things)),
                    ),
                ),
            ]
        )
        return build(forbidden, lambda banned: tuple(Clause(a, forbidden=True) for a in banned))

    def _possible(self) -> Parser:
        words = self._say(
            "possible|you can|available|present|there is one|there are any|there is any|any"
            "|you see one|you see it|you see any|you can find it|you find it|you can see it"
            "|you find one|you can find one|you find any|it is there|they are there|it is available"
            "|it is present|it fits|they fit|there is room|there is space|you have one"
        )
        return words + ~~self._boundary()

    def _impossible(self) -> Parser:
        words = self._say(
            "you can not|that is not possible|it is not there|it is missing|there is none"
            "|there is not one|it is not available|it is unavailable|it is absent|it does not fit"
            "|there is no room|you can not find it|you do not see it|it is gone"
        )
        return words + ~~self._boundary()

    def _condition(self) -> Parser:
        say, phrases = self._say, self._phrases
        items, adverbs = phrases.unlocated, phrases.adverbs
        where = pp.Opt(phrases.location, default=())
        is_ = say("is|are") + adverbs + say.flag("not") + adverbs
        there = say.meaning({"there|present|available|visible|here|around": False})
        gone = say.meaning({"missing|absent|unavailable|gone": True})
        exists = say.meaning(
            {
                "there is|there are|you see|you can see|you find|you can find|you have": False,
                "there is no|there are no|there is not|there are not|you see no|you do not see"
                "|you can not see|you can not find|you do not find|you do not have": True,
            }
        )
        holding = say("you are") + say.flag("not") + adverbs + say("holding")
        hand = say("the gripper|your gripper|your hand|the hand") + is_ + say("empty|free")
        in_hand = partial(phrases.implied, "the gripper")

        def held(negated: bool, things: Group) -> Check:
            return Check(things, GRIPPER, negated=negated)

        check = pp.MatchFirst(
            [
                build(holding + items, held),
                build(hand, lambda no: held(not no, in_hand(OBJECT))),
                build(
                    exists + adverbs + items + where, lambda no, x, at: Check(_any(x), "", at, no)
                ),
                build(items + is_ + phrases.location, lambda x, no, at: Check(x, "", at, no)),
                build(items + is_ + phrases.state, lambda x, no, state: Check(x, state, (), no)),
                build(items + is_ + (there | gone), lambda x, no, g: Check(x, negated=no != g)),
            ]
        )
        one = build(check + adverbs + say.maybe("yet"), lambda check: (check,))
        checks = build(
            one + say("or") + joined(one, say("or")), lambda a, b: Condition(a + b, either=True)
        ) | build(joined(one, say("and")), Condition)
        return say("if|only if|in case|as long as|provided|provided that") + checks | build(
            say("unless") + checks, _negated
        )

    def _substitute(self) -> Parser:
        """The "use the red one" of "otherwise use the red one"."""
        say = self._say
        lead = say.maybe("use|take|try|go for|in|into|on|onto|to")
        return build(lead + self._phrases.place + say.maybe("instead"), lambda group: group[0])

    # Actions.

    def _actions(self) -> Parser:
        ways = [*self._stacks(), *self._moves(), *self._removals(), *self._wordings()]
        ways += self._statements()
        return pp.MatchFirst(way + ~~self._boundary() for way in ways)

    def _destination(self) -> Parser:
        """Yields the kinds of place that the preposition suits, and the place."""
        say = self._say
        kinds = say.meaning(
            {
                "in|into|inside|inside of|in to|within": (CONTAINER,),
                "on|onto|on to|on top of|atop|upon": (SURFACE, OBJECT),
                "to|at": (CONTAINER, SURFACE),
            }
        )
        return say.maybe("back|down|away|over|back down") + kinds + self._phrases.place

    def _moves(self) -> list[Parser]:
        say, phrases = self._say, self._phrases
        items, to = phrases.unlocated, self._destination()
        source = pp.Opt(phrases.source + say.maybe("and"), default=())
        surface = say("on the counter|on the table|on the kitchen table|on the kitchen counter")

        def move(things: Group, at: Group, kinds: tuple[str, ...], place: Group) -> Actions:
            return (Move(located(things, at), place, kinds),)

        def within(
            things: Group, kinds: tuple[str, ...], place: Group, at: Group
        ) -> Actions | None:
            """ "In the bowl on the stove" is one place, unless the bowl only picks the things."""
            portable = all(self._library.kitchen.is_a(name, OBJECT) for name in place[0].things)
            return (Move(things, located(place, at), kinds),) if portable else None

        one = build(items, lambda x: x if all(p.quantity is not Quantity.ALL for p in x) else None)
        placed = pp.MatchFirst(
            [
                build((items + to + ~~surface | one + to) + phrases.location, within),
                build(items + phrases.location + to, move),
                build(items + source + to, move),
            ]
        )
        placed = build(placed + phrases.exception, _move_excepting) | placed
        also = say(",|and|, and|and then|, then")
        stop = ~~self._boundary()
        away = say("put|tidy|stow|pack|clear")
        down = say("put|set|lay|place")

        def onto(place: Callable[[], Group]) -> Callable[[Group], Actions]:
            return lambda things: (Move(things, place()),)

        def poured(source: Group, kinds: tuple[str, ...], place: Group) -> Actions:
            return (Move(phrases.anything_in(source), place, kinds),)

        group = phrases.group
        return [
            say(_PUT) + joined(placed + stop, also),
            build(say("empty|clear|unload|empty out") + phrases.place + to, poured),
            build(say(_PUT) + say("the contents of") + phrases.place + to, poured),
            build(
                say("fill|load") + phrases.place + say("with") + group,
                lambda place, things: (Move(things, place),),
            ),
            build(
                to + say.maybe(",") + say(_PUT) + group,
                lambda kinds, place, things: (Move(things, place, kinds),),
            ),
            build(
                say(_PUT) + group + say("inside|in"),
                lambda things: (Move(things, (_it(things),), (CONTAINER,)),),
            ),
            build(
                away + (say("away") + group | group + say("away")),
                onto(partial(phrases.implied, "a drawer or cabinet", DOOR)),
            ),
            build(
                down + (say("down") + group | group + say("down"))
                | say("drop|release|let go of") + items,
                onto(self._counter),
            ),
            build(
                down + (say("back") + group | group + say("back|back where it was")),
                onto(tuple),
            ),
        ]

    def _removals(self) -> list[Parser]:
        say, phrases = self._say, self._phrases
        items, source = phrases.unlocated, phrases.source
        out = build(items + source, lambda things, at: (Remove(located(things, at)),))
        out = build(out + phrases.exception, _move_excepting) | out
        anywhere = pp.Opt(source, default=())
        return [
            say(_TAKE) + joined(out, say("and|,|, and")),
            build(
                (say(_TAKE) + say("out") | say("remove|extract|unstack|separate"))
                + self._objects(phrases.group)
                + anywhere
                | say(_TAKE) + self._objects(phrases.group) + say("out|apart") + anywhere,
                lambda things, at: (Remove(located(things, at)),),
            ),
            build(
                say("empty|clear|unload|empty out|clear out|clear off") + phrases.group,
                lambda places: (Remove(phrases.anything_in(places)),),
            ),
        ]

    def _objects(self, group: Parser) -> Parser:
        """A group that can name objects: a drawer is not "pulled out" as a duck is."""
        objects = set(self._library.kitchen.select(OBJECT))
        return build(group, lambda x: x if all(objects & set(p.things) for p in x) else None)

    def _stacks(self) -> list[Parser]:
        say, phrases = self._say, self._phrases
        together = say(
            "together|in each other|into each other|inside each other|on each other"
            "|on top of each other|on top of one another|inside one another|into one another"
            "|in one another|one inside the other|one in the other|one on top of the other"
            "|in a stack|in a pile|into a stack|into a pile|into one stack"
        )
        verb = say("stack|nest|pile|stack up|pile up|make a stack of|make a pile of")
        items = phrases.unlocated
        stack = verb + items + pp.Opt(together | say("up")) | say(_PUT) + items + together
        ground = build(phrases.location, lambda at: at if at[0].family else None)
        bowls = set(self._library.kitchen.select(OBJECT))

        def make(things: Group, at: Group) -> Actions | None:
            return None if at and bowls & set(at[0].things) else (Stack(things, at),)

        return [build(stack + pp.Opt(ground, default=()), make)]

    def _wordings(self) -> list[Parser]:
        """The ways of asking that the skill files and the kitchens' chores list."""
        say, phrases = self._say, self._phrases
        chores = self._library.kitchen.chores
        forms: dict[str, list[Form]] = defaultdict(list)
        for form in [*(f for s in self._library.skills.values() for f in s.forms), *chores]:
            for wording in dict.fromkeys(
                [form.sentence.replace(f"the {TARGET}", TARGET), *form.wordings]
            ):
                forms[wording].append(form)

        def achieve(choices: list[Form], items: Group, at: Group = ()) -> Actions:
            items = located(items, at)
            stages = len(choices[0].effects) if choices[0] in chores else 0
            parts = [slice(stage, stage + 1) for stage in range(stages)] or [slice(None)]
            return tuple(Achieve(items, tuple(choices), part) for part in parts)

        ways = []
        for wording in sorted(forms, key=lambda w: (TARGET in w, -len(w))):
            make = partial(achieve, forms[wording])
            before, target, after = map(
                tokenised, wording.replace(TARGET, "\0x\0").partition("\0x\0")
            )
            if not target:
                kinds = forms[wording][0].targets
                implied = partial(phrases.implied, "it", *kinds) if kinds else tuple
                ways.append(build(build(say(before), implied), make))
                continue
            items = phrases.unlocated if after.startswith(("in", "on")) else phrases.group
            parts = [say(before)] * bool(before) + [items] + [say(after)] * bool(after)
            ways.append(build(pp.And(parts) + pp.Opt(phrases.source, default=()), make))
        return ways

    def _statements(self) -> list[Parser]:
        say, phrases = self._say, self._phrases
        items, adverbs, to = phrases.unlocated, phrases.adverbs, self._destination()
        is_ = say("is|are|ends up|end up|stays|stay|remains|remain|gets|get") + adverbs
        should = say("should|must|needs to|need to|has to|have to|ought to|is to|are to|to")
        goes = should + say("be|go|end up|stay|be put|be placed|be moved") | say(
            "goes|go|belongs|belong"
        )

        def state(things: Group, value: str) -> Actions:
            if value == EMPTY:
                return (Remove(phrases.anything_in(things)),)
            having = [
                n for n, thing in self._library.kitchen.things.items() if value in thing.states
            ]
            form = Form.model_construct(
                sentence=TARGET, targets=tuple(having), effects=(Fact(TARGET, value),)
            )
            return (Achieve(things, (form,), slice(None)),)

        def goal(verb: Parser) -> Parser:
            return build(
                items + verb + to, lambda things, kinds, place: (Move(things, place, kinds),)
            ) | build(items + verb + adverbs + phrases.state, state)

        def mention(things: Group, at: Group = ()) -> Actions:
            return (Mention(located(things, at)),)

        def in_state(things: Group, value: str) -> Actions:
            return mention(tuple(replace(each, states=(value,)) for each in things))

        ensure = say("make sure|ensure|see to it|make certain|be sure") + say.maybe("that")
        want = say("leave|keep|get|have|i want|i need|i would like")
        is_now = say("is|are") + adverbs
        return [
            ensure + joined(goal(is_) + ~~self._boundary(), say("and|, and|,") + say.maybe("that")),
            want + goal(pp.Opt(goes)),
            goal(goes),
            build(say("find|locate|look for|search for") + phrases.group, mention),
            build(say("there is|there are") + phrases.group, mention),
            build(items + is_now + phrases.location + adverbs, mention),
            build(items + is_now + phrases.state + adverbs, in_state),
        ]


def _it(after: Group) -> Phrase:
    return Phrase("inside", after[-1].start + 1, (), pronoun=True)


def _any(items: Group) -> Group:
    """In "if there are fruits", one is enough."""
    return tuple(replace(each, count=each.count or 1) for each in items)


def _move_excepting(actions: Sequence[Move | Remove], exceptions: Group) -> Actions | None:
    (action,) = actions
    if items := excepting(action.items, exceptions):
        return (replace(action, items=items),)
    return None


def _negated(condition: Condition) -> Condition:
    checks = tuple(replace(check, negated=not check.negated) for check in condition.checks)
    return Condition(checks, either=not condition.either)


def _guard(clauses: Clauses, condition: Condition, truth: bool) -> Clauses:
    return tuple(replace(each, guards=((condition, truth), *each.guards)) for each in clauses)


def _if_possible(clauses: Clauses) -> Condition:
    return Condition(possible=tuple(each.action for each in clauses if not each.forbidden))


def _guard_if_any(clauses: Clauses, condition: Condition | tuple[()] | None) -> Clauses:
    if condition is None:
        return clauses
    return _guard(clauses, condition or _if_possible(clauses), True)


def _either_way(
    first: Clauses, when: Condition | tuple[()], second: Clauses | Phrase
) -> Clauses | None:
    """ "A, otherwise B", or "A. If its bowl is missing, B"."""
    named = {name for each in first for g in groups(each.action) for p in g for name in p.things}
    if any(each.forbidden for each in first) and not first[0].guards:
        return None
    if when:
        (check, *others) = when.checks
        absence = check.negated and not (others or check.state or check.at or first[0].guards)
        if not absence or not all(named & set(each.things) for each in check.items):
            return None
    if not first[0].guards:
        first = _guard(first, _if_possible(first), True)
    if isinstance(second, Phrase):
        changed = substituted(first[-1].action, second)
        if not changed:
            return None
        second = (Clause(changed),)
    return first + _guard(second, first[0].guards[0][0], False)


def substituted(action: Action, new: Phrase) -> Action | None:
    """The action with `new` in the place of the phrase that is most like it."""
    if isinstance(action, Move) and action.to:
        old = action.to[0]
        if (
            new.other
            or set(new.things) & set(old.family)
            or not set(new.things) & set(action.items[0].family)
        ):
            return replace(action, to=(new,), kinds=())
    return replace(action, items=(new,)) if len(action.items) == 1 else None


def _in_order(first: Clauses, second: Clauses) -> Clauses:
    return first + second


def _swapped(second: Clauses, first: Clauses) -> Clauses:
    return first + second


def _timed(main: Clauses, timing: tuple[bool, Clauses]) -> Clauses:
    after, other = timing
    return other + main if after else main + other
