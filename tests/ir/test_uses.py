"""A value's uses are exactly the operand slots that hold it, however they came and went."""

import random
from collections import Counter

from transformd.ir.core import I32, Block, UnknownOp


def test_uses_follow_random_changes():
    rng = random.Random(0)
    makers = [UnknownOp.named("test.make", (), [I32] * count) for count in (1, 1, 3)]
    values = [*Block([I32]).arguments, *(value for op in makers for value in op.results)]
    users = [UnknownOp.named("test.use", (), ()) for _ in range(3)]
    for _ in range(5000):
        user, value, change = rng.choice(users), rng.choice(values), rng.randrange(4)
        if change == 0 or not user.operands:
            user.set_operands(rng.choices(values, k=rng.choice([1, 2, 3, 20])))
        elif change == 1:
            user.set_operand(rng.randrange(len(user.operands)), value)
        elif change == 2:
            user.replace_operand(rng.choice(user.operands), value)
        else:
            user.drop_references()
        for each in values:
            slots = Counter(op for op in users for held in op.operands if held is each)
            assert each.uses == slots
            assert each.users == [*reversed(each.uses)]
            assert (each.num_users, each.has_one_use) == (len(slots), slots.total() == 1)
        for op in makers:
            assert op.is_used == any(result.uses for result in op.results)
