import pytest
from hypothesis import HealthCheck, settings

from swiftshap import _core

# Neither chance nor the machine's load may decide a test. To search further, pass
# --hypothesis-profile=thorough.
settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=2000, derandomize=False
)
settings.load_profile("quick")


@pytest.fixture(scope="module", params=_core.supported_simd())
def simd(request):
    """Runs a test once per instruction set of this CPU, for explainers built inside the test.

    Module scope, because Hypothesis does not renew a function's fixtures between examples.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SWIFTSHAP_SIMD", request.param)
        yield request.param
