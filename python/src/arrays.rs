//! Makes NumPy's arrays, and views those that callers give.

use numpy::{Element, PyArray1, PyArrayDyn, PyReadonlyArrayDyn, prelude::*};
use pyo3::{prelude::*, sync::PyOnceLock, types::PyTuple};

pub(crate) type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// An array of any shape.
pub(crate) type Shaped<'py, T> = Bound<'py, PyArrayDyn<T>>;

/// An array of zeros whose shape is all of these lengths, after `fill` has had its items in order.
pub(crate) fn filled<'py, T: Element>(
    py: Python<'py>,
    lengths: &[&[usize]],
    fill: impl FnOnce(&mut [T]) -> PyResult<()>,
) -> PyResult<Shaped<'py, T>> {
    let array = zeros(py, &lengths.concat())?;
    fill(array.readwrite().as_slice_mut()?)?;
    Ok(array)
}

/// Calling `numpy.zeros` takes longer, but raises `MemoryError` where the crate would panic.
pub(crate) fn zeros<'py, T: Element>(py: Python<'py>, shape: &[usize]) -> PyResult<Shaped<'py, T>> {
    static ZEROS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if shape.iter().product::<usize>() < 1 << 16 {
        return Ok(PyArrayDyn::zeros(py, shape, false));
    }
    Ok(ZEROS
        .import(py, "numpy", "zeros")?
        .call1((PyTuple::new(py, shape)?, T::get_dtype(py)))?
        .cast_into()?)
}

/// The value, if it is a plain, contiguous array of this type.
pub(crate) fn contiguous<'py, T: Element>(value: &Bound<'py, PyAny>) -> Option<PyReadonlyArrayDyn<'py, T>> {
    let array = value.cast_exact::<PyArrayDyn<T>>().ok()?;
    (array.is_c_contiguous() && array.is_aligned()).then(|| array.try_readonly().ok()).flatten()
}
