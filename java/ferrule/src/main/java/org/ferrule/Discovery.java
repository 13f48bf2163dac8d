package org.ferrule;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.ferrule.error.DriverException;
import org.ferrule.error.UnavailableException;
import org.ferrule.internal.jni.DeviceFacts;
import org.ferrule.internal.jni.Library;
import org.ferrule.internal.jni.NativeDevice;

/** Finds devices, and chooses among them. */
final class Discovery {
    private static final String PROPERTY = "ferrule.device";
    private static final String VARIABLE = "FERRULE_DEVICE";

    /** A GPU with memory of its own comes before an integrated one. */
    private static final Comparator<DeviceInfo> BEST_FIRST =
            Comparator.comparing(DeviceInfo::kind).thenComparing(DeviceInfo::sharesHostMemory);

    private Discovery() {}

    static List<DeviceInfo> all() {
        try {
            return Arrays.stream(Backend.values())
                    .flatMap(backend -> of(backend).stream())
                    .toList();
        } catch (UnavailableException e) {
            // An empty list would hide that a flag is missing, on a machine that may well have devices.
            if (e.getCause() instanceof IllegalCallerException) {
                throw e;
            }
            return List.of();
        }
    }

    /** Chooses among the devices of some back ends. A back end's drivers are started only if the ones before it have nothing. */
    static Device openBest(List<Backend> backends) {
        String wanted = System.getProperty(PROPERTY, System.getenv().getOrDefault(VARIABLE, ""))
                .strip();
        for (Backend backend : Backend.values()) {
            if (wanted.startsWith(backend.prefix) && !backends.contains(backend)) {
                return openBestOf(backends);
            } else if (wanted.equals(backend.prefix)) {
                return openBestOf(List.of(backend));
            }
        }
        return wanted.isEmpty() ? openBestOf(backends) : Device.open(named(wanted));
    }

    private static Device openBestOf(List<Backend> backends) {
        List<String> refusals = new ArrayList<>();
        for (Backend backend : backends) {
            for (DeviceInfo info : of(backend).stream().sorted(BEST_FIRST).toList()) {
                try {
                    return Device.open(info);
                } catch (DriverException e) {
                    refusals.add("\n" + info + " could not be opened: " + e.getMessage());
                }
            }
        }
        String kinds = backends.stream()
                .map(it -> it == Backend.CUDA ? "CUDA" : "OpenCL")
                .collect(Collectors.joining(" or "));
        throw new UnavailableException(
                "No " + kinds + " device was found." + String.join("", refusals) + missesText(backends));
    }

    /** Adds the OpenCL device that could be used instead to a complaint about CUDA's compiler. The same GPU comes first. */
    static UnavailableException withOpenClAlternative(UnavailableException missing, DeviceInfo gpu) {
        return of(Backend.OPENCL).stream()
                .min(Comparator.comparing((DeviceInfo info) -> !info.name().equals(gpu.name()))
                        .thenComparing(BEST_FIRST))
                .map(info -> new UnavailableException(
                        "%s\n%s has a compiler of its own, for OpenCL C. Choose it with -D%s=%s."
                                .formatted(missing.getMessage(), info, PROPERTY, info.id()),
                        missing.getCause()))
                .orElse(missing);
    }

    private static DeviceInfo named(String id) {
        return Arrays.stream(Backend.values())
                .filter(backend -> id.startsWith(backend.prefix))
                .flatMap(backend -> of(backend).stream())
                .filter(info -> info.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new UnavailableException(PROPERTY + " or " + VARIABLE + " asks for \"" + id
                        + "\", but the devices here are " + all() + "." + missesText(List.of(Backend.values()))));
    }

    private static List<DeviceInfo> of(Backend backend) {
        Library.load();
        List<DeviceInfo> devices = new ArrayList<>();
        for (DeviceFacts facts; (facts = NativeDevice.describe(backend.prefix, devices.size())) != null; ) {
            devices.add(new DeviceInfo(backend, facts));
        }
        return devices;
    }

    private static String missesText(List<Backend> backends) {
        return misses(backends).stream().map(miss -> "\n" + miss).collect(Collectors.joining());
    }

    /** Returns why there are no more devices, and what to install. */
    static List<String> misses(List<Backend> backends) {
        Library.load();
        return backends.stream()
                .flatMap(backend -> Arrays.stream(NativeDevice.misses(backend.prefix)))
                .toList();
    }
}
