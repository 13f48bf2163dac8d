use ferrule_engine::{Device, DeviceInfo, Error, Survey, survey};
use jni::objects::{JLongArray, JObject, JString};
use jni::sys::{jint, jlong, jlongArray, jobject, jobjectArray};
use jni::{Env, JValue, jni_sig};

use super::{New, new};
use crate::entry::{Jni, own_class};
use crate::exceptions::Result;

natives! { NativeDevice:
    fn describe(jni, backend: JString<'_>, index: jint) -> jobject {
        let info = survey_of(jni, &backend)?.devices().nth(index as usize);
        jni.with(|env| Ok(info.map(|info| facts(env, info)).transpose()?.unwrap_or_default().into_raw()))
    }

    fn misses(jni, backend: JString<'_>) -> jobjectArray {
        jni.strings(&survey_of(jni, &backend)?.misses)
    }

    fn open(jni, id: JString<'_>, limit: jlong) -> New<Device> {
        new(Device::open(&jni.read(&id)?, limit.try_into().ok())?)
    }

    fn around(jni, backend: JString<'_>, device: usize, context: usize) -> New<Device> {
        // SAFETY: Java has asked the driver for both handles, and frees the result before the context is destroyed.
        Ok(unsafe { Device::around(&jni.read(&backend)?, device, context) }?.map(Box::new))
    }

    fn driverHandle(_, device: &Device) -> usize {
        Ok(device.driver_handle())
    }

    fn driverContext(_, device: &Device) -> usize {
        Ok(device.driver_context())
    }

    fn trim(_, device: &Device) {
        Ok(device.trim()?)
    }

    fn freeMemory(_, device: &Device) -> jlong {
        Ok(device.free_memory()?.map_or(-1, |bytes| bytes as jlong))
    }

    fn pooledBytes(_, device: &Device) -> usize {
        Ok(device.pooled_bytes())
    }

    fn failAllocation(_, device: &Device, bytes: usize) {
        Err(device.does_not_fit(bytes).into())
    }

    fn shut(_, device: &Device) {
        device.shut();
        Ok(())
    }

    fn pending(jni, device: &Device) -> jlongArray {
        let events = device.pending()?;
        jni.with(|env| {
            let array = JLongArray::new(env, events.len())?;
            let handles: Vec<_> = events.into_iter().map(|event| Box::into_raw(Box::new(event)) as jlong).collect();
            array.set_region(env, 0, &handles)?;
            Ok(array.into_raw())
        })
    }

    fn free(_, device: New<Device>) {
        drop(device);
        Ok(())
    }
}

fn survey_of(jni: Jni, backend: &JString<'_>) -> Result<&'static Survey> {
    let backend = jni.read(backend)?;
    Ok(survey(&backend).ok_or_else(|| Error::Argument(format!("There is no back end {backend}.")))?)
}

fn facts<'local>(env: &mut Env<'local>, info: &DeviceInfo) -> Result<JObject<'local>> {
    let texts = [&info.id, &info.name, &info.vendor, &info.driver].map(|text| env.new_string(text));
    let texts = texts.into_iter().collect::<jni::errors::Result<Vec<_>>>()?;
    let ints = [info.kind as usize, info.compute_units, info.max_group_size, info.slice_alignment];
    let values: Vec<JValue<'_>> = (texts.iter().map(Into::into))
        .chain(ints.map(|int| JValue::Int(int as jint)))
        .chain([info.memory, info.max_allocation, info.local_memory].map(|long| JValue::Long(long as jlong)))
        .chain(
            [info.shares_host_memory, info.has_double, info.has_long_atomics, info.has_exact_division]
                .map(JValue::Bool),
        )
        .collect();
    let signature = jni_sig!("(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;IIIIJJJZZZZ)V");
    let class = own_class(env, c"org/ferrule/internal/jni/DeviceFacts")?;
    Ok(env.new_object(class, signature, &values)?)
}
