"""How often the statistics are wrong, in simulated evaluations of 20 seeds."""

from itertools import product

from support.simulated_evaluations import CORRELATIONS, measure

EQUAL, UNEQUAL = [(0.5, 0.5), (0.8, 0.8), (0.95, 0.95)], [(0.7, 0.4), (0.97, 0.85)]

print("episodes a seed, correlation, most false findings, least coverage of rate and difference")
for episodes, correlation in product((3, 27), CORRELATIONS):
    found = {rates: measure(rates, correlation, episodes) for rates in EQUAL + UNEQUAL}
    shares = (
        max(found[rates]["findings"] for rates in EQUAL),
        min(each["rate covered"] for each in found.values()),
        min(each["difference covered"] for each in found.values()),
    )
    print(episodes, correlation, *(f"{share:.1%}" for share in shares), flush=True)
