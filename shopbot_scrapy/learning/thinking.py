"""Runs induction beside the event loop, so that other shops' downloads go on meanwhile."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# One thread: more would only take the interpreter's lock from the event loop more often.
_THINKER = ThreadPoolExecutor(max_workers=1, thread_name_prefix="induction")
# The loop gives that lock up at every read, write and XPath, and would wait 5 ms each time to get it back.
sys.setswitchinterval(0.0005)


async def think(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THINKER, partial(work, *args, **kwargs))
