"""Heat diffusion in JAX: srun broker-client run -- python main.py [CELLS]"""

import collections
import sys

import jax
import jax.numpy as jnp

events = collections.Counter()
jax.monitoring.register_event_listener(lambda event, **_: events.update([event.rpartition("/")[2]]))


@jax.jit
def diffuse(heat):
    def step(_, cells):
        return cells + 0.25 * (jnp.roll(cells, 1) - 2 * cells + jnp.roll(cells, -1))

    return jax.lax.fori_loop(0, 10, step, heat)


cells = int(sys.argv[1]) if len(sys.argv) > 1 else 64
peak = diffuse(jnp.zeros(cells).at[0].set(1)).max()
print(f"result={peak:.4f} compiled={events['compile_requests_use_cache'] - events['cache_hits']}")
