"""Record demonstrations of a skill over ROS, in simulation or on the real arm."""

import argparse

from lmm3dp.launch_arguments import kitchen_of, resolve
from lmm3dp.teaching.options import (
    add_recording_options,
    add_skill_options,
    given_arguments,
    sort_words,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_skill_options(parser)
    add_recording_options(parser)


def run(args: argparse.Namespace) -> int:
    from lmm3dp.teaching.collection import Collection
    from lmm3dp.teaching.session import record

    sort_words(args)
    collection = Collection(args.skill, kitchen_of(resolve(given_arguments(args))))
    collection.refuse_duplicate(args.more)
    record(collection, args)
    collection.review()
    return 0
