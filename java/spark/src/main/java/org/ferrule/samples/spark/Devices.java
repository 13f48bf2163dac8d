package org.ferrule.samples.spark;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.ferrule.Device;

/** The devices that an executor's tasks are given. They stay open until it ends, and keep the kernels that they have compiled. */
final class Devices {
    private static final String BEST = "";
    /** Static, so that each executor has its own and Spark never serialises it. */
    private static final Map<String, Device> BY_ADDRESS = new ConcurrentHashMap<>();

    private Devices() {}

    /** Returns the GPU that Spark has assigned to the calling task, or else the best device. */
    static Device ofThisTask() {
        ResourceInformation gpus = TaskContext.get().resourcesJMap().get("gpu");
        String address = gpus == null || gpus.addresses().length == 0 ? BEST : gpus.addresses()[0];
        return BY_ADDRESS.computeIfAbsent(address, Devices::open);
    }

    /** An address is an NVIDIA GPU's number, as Spark's own discovery script gives, or one of Ferrule's ids. */
    private static Device open(String address) {
        if (address.equals(BEST)) {
            return Device.best();
        }
        String id = address.contains(":") ? address : "cuda:" + address;
        return Device.open(Device.list().stream()
                .filter(info -> info.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "Spark assigned the GPU " + address + ", but this executor has " + Device.list() + ".")));
    }
}
