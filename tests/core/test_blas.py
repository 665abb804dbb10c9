from threadpoolctl import threadpool_info, threadpool_limits

from diskel.core.blas import single_threaded_blas


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_limit_lasts_until_the_last_of_overlapping_callers_leaves():
    with single_threaded_blas():
        pass  # This loads every library that it limits.
    first, second = single_threaded_blas(), single_threaded_blas()
    with threadpool_limits(2, "blas"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
