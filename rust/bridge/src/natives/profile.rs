use std::ffi::CString;
use std::sync::Arc;

use ferrule_drivers::nvtx;
use ferrule_engine::{Device, Event, Interval, Profile, Profiler, Queue, thread_number};
use jni::objects::JString;
use jni::sys::{jlong, jlongArray, jobjectArray};

use super::{New, new};

natives! { NativeProfile:
    fn start(_, device: &Device) -> New<Arc<Profiler>> {
        new(device.start_profile()?)
    }

    fn now(_, profiler: &Arc<Profiler>) -> jlong {
        Ok(profiler.now())
    }

    fn threadNumber(_) -> u64 {
        Ok(thread_number())
    }

    fn addSince(jni, queue: &Queue, start: &Event, name: JString<'_>) {
        Ok(queue.profile_since(start, &jni.read(&name)?)?)
    }

    fn stop(_, device: &Device) {
        device.stop_profile();
        Ok(())
    }

    fn take(_, profiler: &Arc<Profiler>) -> New<Profile> {
        new(profiler.take()?)
    }

    fn freeProfiler(_, profiler: New<Arc<Profiler>>) {
        drop(profiler);
        Ok(())
    }

    fn names(jni, profile: &Profile) -> jobjectArray {
        jni.strings(&profile.totals.iter().map(|total| &total.name).collect::<Vec<_>>())
    }

    fn totals(jni, profile: &Profile) -> jlongArray {
        jni.longs(&profile.totals.iter().flat_map(|total| [total.count, total.nanos]).collect::<Vec<_>>())
    }

    fn intervals(jni, profile: &Profile) -> jlongArray {
        let words = |it: &Interval| [it.name as jlong, it.queue as jlong, it.start, it.nanos, it.given, it.thread as jlong];
        jni.longs(&profile.intervals.iter().flat_map(words).collect::<Vec<_>>())
    }

    fn free(_, profile: New<Profile>) {
        drop(profile);
        Ok(())
    }

    fn hasNvtx(_) -> bool {
        Ok(nvtx::is_present())
    }

    fn startNvtxRange(jni, name: JString<'_>) -> u64 {
        let name = CString::new(jni.read(&name)?.replace('\0', " ")).unwrap_or_default();
        Ok(nvtx::start(&name).unwrap_or_default())
    }

    fn endNvtxRange(_, range: u64) {
        nvtx::end(range);
        Ok(())
    }
}
