from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info, threadpool_limits

from diskel.core.blas import single_threaded_blas


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_callers_on_two_threads_leave_the_setting_as_it_was():
    with single_threaded_blas():
        pass  # This loads every library that it limits.
    first, second = single_threaded_blas(), single_threaded_blas()
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        assert threads() == {1}
        first.__exit__(None, None, None)
        other.submit(second.__exit__, None, None, None).result()
        assert threads() == {2}
