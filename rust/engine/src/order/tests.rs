//! Runs the order of work on many interleavings of threads, which shuttle picks from a fixed seed. It also finds any
//! deadlock among them, and the debug build checks the rank of each lock.
//!
//! The device is a model that forgets nothing. Each piece of work gets a vector clock of all that runs before it.

use std::sync::Arc;

use parking_lot::Mutex;
use shuttle::rand::{Rng, thread_rng};
use shuttle::scheduler::RandomScheduler;
use shuttle::{Config, Runner, thread};

use super::history::MOST_ENTRIES;
use super::{Access, Allocation, Claimant, Order, Role, Stamp, Timeline, View, Work};
use crate::backend::{Fence, Stream, Streams};
use crate::model::{Error, Result};
use crate::system::{Lock, Rank};

const QUEUES: usize = 3;
/// The host counts as one more queue.
const HOST: usize = QUEUES;
type Clock = [u32; QUEUES + 1];

#[derive(Default)]
struct Model(Mutex<ModelState>);

#[derive(Default)]
struct ModelState {
    /// The host's is all that it has seen complete.
    clocks: [Clock; QUEUES + 1],
    fences: Vec<Clock>,
    work: Vec<(Access, usize, Clock)>,
}

impl ModelState {
    fn follow(&mut self, queue: usize, clock: Clock) {
        self.clocks[queue] = std::array::from_fn(|index| self.clocks[queue][index].max(clock[index]));
    }
}

impl Model {
    /// Fails unless the work runs after all earlier work that it conflicts with.
    fn run(&self, queue: usize, accesses: &[Access]) {
        let state = &mut *self.0.lock();
        state.follow(queue, state.clocks[HOST]);
        state.clocks[queue][queue] += 1;
        let clock = state.clocks[queue];
        for (earlier, its_queue, its_clock) in &state.work {
            let conflicts = accesses.iter().any(|access| access.conflicts(earlier));
            assert!(!conflicts || clock[*its_queue] >= its_clock[*its_queue], "queue {queue} overtook {its_queue}");
        }
        state.work.extend(accesses.iter().map(|access| (access.clone(), queue, clock)));
    }

    fn fence_count(&self) -> usize {
        self.0.lock().fences.len()
    }
}

impl Streams for Model {
    fn finish(&self, stream: &Stream) -> Result<()> {
        self.wait(&self.mark(stream, false)?)
    }

    fn mark(&self, stream: &Stream, _: bool) -> Result<Fence> {
        let state = &mut *self.0.lock();
        state.fences.push(state.clocks[stream.raw::<()>() as usize]);
        Ok(Fence::new((state.fences.len() - 1) as *mut (), |_| Ok(())))
    }

    fn wait_for(&self, stream: &Stream, fence: &Fence) -> Result<()> {
        let state = &mut *self.0.lock();
        state.follow(stream.raw::<()>() as usize, state.fences[fence.raw::<()>() as usize]);
        Ok(())
    }

    fn is_passed(&self, fence: &Fence) -> Result<bool> {
        if thread_rng().gen_bool(0.2) { self.wait(fence).map(|()| true) } else { Ok(false) }
    }

    fn wait(&self, fence: &Fence) -> Result<()> {
        let state = &mut *self.0.lock();
        state.follow(HOST, state.fences[fence.raw::<()>() as usize]);
        Ok(())
    }

    fn nanos_between(&self, _: &Fence, _: &Fence) -> Result<i64> {
        Err(Error::unavailable("The model keeps no times.".to_owned()))
    }
}

struct Rig {
    model: Arc<Model>,
    queues: Vec<Arc<Timeline>>,
    views: Vec<Arc<View>>,
}

impl Rig {
    /// The last view is an alias of the first, four bytes further on.
    fn new() -> Arc<Self> {
        let model = Arc::new(Model::default());
        let order = Order::new("model", Arc::clone(&model) as _);
        let queue = |index| order.add_queue(Stream::new(index as *mut (), |_| Ok(())), Role::User).unwrap();
        let mut views = vec![View::new(Allocation::new(), 0), View::new(Allocation::new(), 0)];
        views.push(View::new(Arc::clone(&views[0].allocation), 4));
        Arc::new(Self { model, queues: (0..QUEUES).map(queue).collect(), views })
    }

    fn random_access(&self) -> Access {
        let (mut random, start) = (thread_rng(), thread_rng().gen_range(0..8));
        self.views[random.gen_range(0..self.views.len())]
            .access((start, start + random.gen_range(1..8)), random.r#gen())
    }

    fn launch(&self, queue: usize, accesses: &[Access], stamp: Option<&Stamp>) -> Result<()> {
        let _submission = self.queues[queue].submit(Work::launch(accesses, stamp))?;
        thread::yield_now();
        self.model.run(queue, accesses);
        Ok(())
    }

    /// One or two launches that are repeated in turn, as a loop does it.
    fn random_launches(&self) -> Result<()> {
        let (queue, count) = (thread_rng().gen_range(0..QUEUES), thread_rng().gen_range(1..=2));
        let launches = [(); 2].map(|()| ([self.random_access(), self.random_access()], Stamp::default()));
        let mut turns = launches[..count].iter().cycle().take(4);
        turns.try_for_each(|(accesses, stamp)| self.launch(queue, accesses, Some(stamp)))
    }

    fn random_staged_copy(&self) {
        let (queue, access) = (thread_rng().gen_range(0..QUEUES), [self.random_access()]);
        if let Some(submission) = self.queues[queue].submit_if_next(Work::new(&access)) {
            self.model.run(queue, &access);
            submission.mark(false).unwrap();
        }
    }

    fn random_blocking_copy(&self) {
        let (model, access) = (Arc::clone(&self.model), self.random_access());
        let copy = Arc::new(BlockingCopy { model, access, lock: Lock::new(Rank::Transfer, ()) });
        copy.access.claim(Arc::clone(&copy) as _);
        copy.make_way();
    }
}

struct BlockingCopy {
    model: Arc<Model>,
    access: Access,
    lock: Lock<()>,
}

impl Claimant for BlockingCopy {
    fn make_way(&self) {
        let _alone = self.lock.lock();
        if self.access.allocation().is_claimed_by(self) {
            self.access.places_before().iter().for_each(|place| place.wait().unwrap());
            thread::yield_now();
            self.model.run(HOST, std::slice::from_ref(&self.access));
            self.access.allocation().end_claim(self);
        }
    }
}

fn explore(schedules: usize, scenario: impl Fn(Arc<Rig>) + Send + Sync + 'static) {
    let mut config = Config::default();
    config.stack_size = 256 << 10;
    Runner::new(RandomScheduler::new_from_seed(16, schedules), config).run(move || scenario(Rig::new()));
}

fn on_threads(rig: &Arc<Rig>, count: usize, work: fn(&Rig, usize)) {
    let spawn = |index| {
        let rig = Arc::clone(rig);
        thread::spawn(move || work(&rig, index))
    };
    (0..count).map(spawn).collect::<Vec<_>>().into_iter().for_each(|thread| thread.join().unwrap());
}

#[test]
fn work_from_many_threads_runs_after_all_that_it_conflicts_with() {
    explore(400, |rig| {
        on_threads(&rig, 3, |rig, _| {
            for _ in 0..4 {
                match thread_rng().gen_range(0..6) {
                    0 => rig.random_blocking_copy(),
                    1 => rig.random_staged_copy(),
                    _ => rig.random_launches().unwrap(),
                }
            }
        })
    });
}

#[test]
fn no_work_reaches_memory_that_has_been_freed() {
    explore(400, |rig| {
        on_threads(&rig, 3, |rig, index| {
            if index > 0 {
                return (0..2).for_each(|_| assert!(matches!(rig.random_launches(), Ok(()) | Err(Error::Closed(_)))));
            }
            let view = &rig.views[1];
            thread::yield_now();
            view.close();
            view.allocation.pending().iter().for_each(|place| place.wait().unwrap());
            rig.model.run(HOST, &[view.access((0, 16), true)]);
        });
        let work = &rig.model.0.lock().work;
        let last = work.iter().rfind(|(access, ..)| Arc::ptr_eq(&access.view, &rig.views[1]));
        assert_eq!(last.map(|(_, queue, _)| *queue), Some(HOST));
    });
}

#[test]
fn a_history_of_many_ranges_stays_small_and_right() {
    explore(1, |rig| {
        for _ in 0..1000 {
            let (start, queue) = (thread_rng().gen_range(0..500), thread_rng().gen_range(0..QUEUES));
            let length = if thread_rng().gen_ratio(1, 50) { 300 } else { thread_rng().gen_range(1..8) };
            rig.launch(queue, &[rig.views[0].access((start, start + length), thread_rng().r#gen())], None).unwrap();
            assert!(rig.views[0].allocation.state.lock().history.0.len() <= MOST_ENTRIES + QUEUES);
        }
    });
}

#[test]
fn queues_that_share_only_what_they_read_need_no_fence() {
    explore(1, |rig| {
        for round in 0..50 {
            for queue in 0..QUEUES {
                let own = View::new(Allocation::new(), 0).access((0, round + 1), true);
                rig.launch(queue, &[rig.views[0].access((0, 8), false), own], None).unwrap();
            }
        }
        assert_eq!(rig.model.fence_count(), 0);
    });
}

#[test]
fn a_loop_of_several_launches_takes_a_ticket_for_each_until_a_marker() {
    explore(1, |rig| {
        let launches = [0, 1].map(|view| ([rig.views[view].access((0, 8), true)], Stamp::default()));
        for tickets in [2, 4] {
            for (accesses, stamp) in launches.iter().cycle().take(10) {
                rig.launch(0, accesses, Some(stamp)).unwrap();
            }
            assert_eq!(rig.queues[0].issued(), tickets);
            rig.queues[0].last_place().event().unwrap();
        }
    });
}

#[test]
fn a_queue_that_hands_over_results_separates_its_work() {
    explore(1, |rig| {
        let [shared, unrelated] = [0, 1].map(|view| [rig.views[view].access((0, 8), true)]);
        for (queue, accesses) in [(0, &shared), (1, &shared), (0, &shared), (0, &unrelated), (1, &shared)] {
            rig.launch(queue, accesses, None).unwrap();
        }
        let clocks = rig.model.0.lock().clocks;
        assert_eq!((clocks[0][0], clocks[1][0]), (3, 2), "queue 1 waits for two of queue 0's three launches");
    });
}
