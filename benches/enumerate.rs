//! The census, the witnesses and the count of boards.

use criterion::{Criterion, Throughput};
use tilt2048_engine::{Mask, Shape};
use tilt2048_enumerate::{Census, Class, Group as Masks, States, is_reachable, unstable};

use crate::workload::Group;

const REACHABLE_MASKS: usize = 11_697;
const CLASSES_TO_56: u64 = 26_548_238;
const CLASSES_OF_2X4: u64 = 4_980_767;

pub(crate) fn run(criterion: &mut Criterion) {
    let mut group = Group::new(criterion, "census", Throughput::Elements(1 << 16));
    group.check("serial loop", REACHABLE_MASKS, || {
        let masks = (0..=u16::MAX).map(Mask::from_bits);
        let entries: Vec<(Class, bool)> = masks.map(|mask| (Class::of(mask), is_reachable(mask))).collect();
        std::hint::black_box(entries).iter().filter(|(_, reachable)| *reachable).count()
    });
    group.check("rayon", REACHABLE_MASKS, || Census::take().masks(Masks::Reachable).count());
    drop(group);

    let mut group = Group::new(criterion, "witnesses", Throughput::Elements(REACHABLE_MASKS as u64));
    group.check("search for all", REACHABLE_MASKS, unstable::count_witnesses);
    drop(group);

    for (name, states, classes) in [
        ("states to sum 56", States::new().max_sum(56), CLASSES_TO_56),
        ("states of 2x4", States::new().size(Shape::new(2, 4).unwrap()).unwrap(), CLASSES_OF_2X4),
    ] {
        let mut group = Group::new(criterion, name, Throughput::Elements(classes));
        for threads in [1, 2] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let layers = || states.max_memory(48 << 20).layers();
            let count = || pool.install(|| layers().map(|layer| layer.unwrap().classes).sum());
            group.check(&format!("threads {threads}"), classes, count);
        }
    }
}
