package org.ferrule;

import java.util.List;
import org.ferrule.internal.life.Daemons;

/**
 * Loads the classes that a first kernel needs, on another thread, while the drivers start. A GPU's driver takes a few hundred
 * milliseconds for that, and reading and verifying these classes takes a few tens.
 */
final class Preloading {
    private static final List<String> CLASSES = List.of(
            "Source",
            "SourceFiles",
            "Macros",
            "Program",
            "Kernel",
            "KernelAttributes",
            "Arguments",
            "Grid",
            "Capture",
            "DeviceArray",
            "Transfers",
            "RecordTransfers",
            "Binding",
            "GeneratedBinding",
            "internal.jni.Element",
            "internal.jni.NativeArray",
            "internal.jni.NativeHost",
            "internal.jni.NativeProgram",
            "internal.launch.Launch",
            "internal.launch.BindingClass",
            "internal.layout.Codec",
            "internal.layout.Declarations",
            "internal.layout.Description",
            "internal.layout.Field",
            "internal.layout.Layout",
            "internal.layout.Layouts",
            "internal.layout.ReflectiveCodec",
            "internal.life.Completion",
            "internal.life.Flight",
            "internal.life.SharedLoop");

    private Preloading() {}

    static void start() {
        if (Runtime.getRuntime().availableProcessors() > 1) {
            Daemons.create("ferrule-preloader", Preloading::load).start();
        }
    }

    /** Returns whether all classes were found. It initialises none, since two threads that do so can deadlock. */
    static boolean load() {
        try {
            for (String name : CLASSES) {
                String qualified = Preloading.class.getPackageName() + "." + name;
                for (Class<?> member : Class.forName(qualified, false, Preloading.class.getClassLoader())
                        .getNestMembers()) {
                    // This has the JVM verify the class.
                    var unused = member.getDeclaredConstructors();
                }
            }
            return true;
        } catch (ClassNotFoundException | LinkageError | IllegalStateException e) {
            // The application has been stopped, and its class loader closed.
            return false;
        }
    }
}
