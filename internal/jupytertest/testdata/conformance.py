"""Jupyter's own test suite for kernels, with a sample for each test that applies."""

import sys
import unittest

import jupyter_kernel_test

# Help is shown below its cell, so there is no pager. Output is cleared only after
# progress, which depends on the clock: client.py waits for it instead.
DOES_NOT_APPLY = {"test_pager", "test_clear_output"}


class Kernel(jupyter_kernel_test.KernelTests):
    kernel_name = "adrepl"
    language_name = "adrepl"
    file_extension = ".ad"
    code_hello_world = 'print("hello, world")'
    code_stderr = "[0.0] * 3"
    code_generate_error = "[1.0][2]"
    completion_samples = [
        {"text": "value_and_g", "matches": {"value_and_grad"}},
        {"text": "let \\theta", "matches": {"θ"}},
    ]
    complete_code_samples = ["1 + 2", "fn f(x: f64) -> f64 { x }", ":help"]
    invalid_code_samples = ["1 + )"]
    incomplete_code_samples = ["fn f(x: f64) -> f64 {", "[1.0,"]
    code_execute_result = [
        {"code": "1 + 2", "result": "3"},
        {"code": "grad(|x| x * x)(3.0)", "result": "6.0"},
    ]
    code_display_data = [
        {"code": ":tape |x| sin(x) * x", "mime": "text/html"},
        {"code": ":math |x| sin(x) * x", "mime": "text/latex"},
        {"code": "plot(sin, grad(sin), 0.0, 6.0)", "mime": "text/html"},
    ]
    code_history_pattern = "1 + ?"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "grad"


class Welcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "adrepl"
    support_iopub_welcome = True


if __name__ == "__main__":
    result = unittest.main(exit=False, verbosity=2).result
    skipped = {test.id().split(".")[-1] for test, _ in result.skipped}
    if skipped != DOES_NOT_APPLY:
        sys.exit(f"skipped {sorted(skipped)}, but expected {sorted(DOES_NOT_APPLY)}")
    sys.exit(not result.wasSuccessful())
