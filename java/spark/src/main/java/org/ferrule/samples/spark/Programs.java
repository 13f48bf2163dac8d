package org.ferrule.samples.spark;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.ferrule.Device;
import org.ferrule.Program;
import org.ferrule.Source;

/** One source, compiled once for each device that an executor's tasks are given. The devices stay open until it ends. */
final class Programs {
    private static final String BEST = "";

    private final Source source;
    private final Map<String, Program> byAddress = new ConcurrentHashMap<>();

    Programs(Source source) {
        this.source = source;
    }

    /** Returns the program on the GPU that Spark has assigned to the calling task, or else on the best device. */
    Program ofThisTask() {
        ResourceInformation gpus = TaskContext.get().resourcesJMap().get("gpu");
        String address = gpus == null || gpus.addresses().length == 0 ? BEST : gpus.addresses()[0];
        return byAddress.computeIfAbsent(address, it -> open(it).compile(source));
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
