"""Uses the environment as learning libraries do. It is a program, because it forks."""

import faulthandler
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gymnasium

faulthandler.dump_traceback_later(240, exit=True)
NAME, OPTIONS = "t09_sim.env:T09-v0", {"policy": "holosoma", "image_size": 64}
make = partial(gymnasium.make, NAME, **OPTIONS)


def play(env):
    held = env.reset(seed=3)[0]["agent_pos"][:20]
    return env.step(held)[0]["pixels"]["cam_head"].tobytes()


def play_a_new_one(_number):
    with make() as env:
        return play(env)


def play_and_close(env, results):
    results.put(play(env))
    env.close()


with ThreadPoolExecutor(3) as pool:
    expected, *others = pool.map(play_a_new_one, range(3))
    assert others == [expected] * 2
    shared = make()
    assert play(shared) == pool.submit(play, shared).result() == play(shared) == expected

fork = multiprocessing.get_context("fork")
child = fork.Process(target=play_and_close, args=(shared, results := fork.Queue()))
child.start()
assert results.get() == expected
child.join()

vector = gymnasium.make_vec(NAME, 2, "async", vector_kwargs={"context": "fork"}, **OPTIONS)
seen, _ = vector.reset(seed=[3, 4])
assert vector.step(seen["agent_pos"][:, :20])[0]["pixels"]["cam_head"][0].tobytes() == expected
vector.close()

with pickle.loads(pickle.dumps(shared)) as copy:
    assert play(copy) == play(shared) == expected
with ThreadPoolExecutor(1) as pool:
    pool.submit(shared.close).result()
