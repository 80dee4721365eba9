//! What the exact searches refuse. The tests of `tilt2048-review` compare their values with a plain recursion.

use std::ops::ControlFlow;

use tilt2048_engine::Grid;
use tilt2048_enumerate::exact::{AnalysisError, Watch, survival};

#[test]
fn a_search_refuses_boards_that_it_cannot_value() {
    let watch = &Watch::new(&|_| ControlFlow::Continue(()));
    let [small, oblong, wide] = [(2, 2), (2, 3), (2, 5)]
        .map(|(rows, cols)| Grid::from_exponents(rows, cols, &vec![1; rows * cols]).unwrap());
    assert_eq!(survival(&[], 1, watch), Ok(Vec::new()));
    assert_eq!(survival(&[small], 0, watch), Err(AnalysisError::BadDepth));
    assert_eq!(survival(&[small, oblong], 1, watch), Err(AnalysisError::MixedSizes));
    assert!(matches!(survival(&[wide], 1, watch), Err(AnalysisError::BadSize { .. })));
}
