"""Who gets a name, and who must not, on scenes that no setting was chosen on."""

from benchmarks.harness import main
from benchmarks.recognition import clips, crowd, galleries, lingering

main(
    __doc__,
    {
        "crowd": crowd.against_baseline,
        "home": crowd.home_of_five,
        "clips": clips.real_clips,
        "galleries": galleries.false_names,
        "strictness": galleries.strictness,
        "ablation": galleries.ablation,
        "lingering": lingering.lingering,
    },
)
