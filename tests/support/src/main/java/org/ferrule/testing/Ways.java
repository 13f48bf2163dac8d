package org.ferrule.testing;

import org.ferrule.Device;
import org.ferrule.Graph;
import org.ferrule.Grid;
import org.ferrule.Kernel;

/** The ways to launch a kernel that take their arguments as objects. */
public enum Ways {
    LAUNCH,
    PREPARE,
    CAPTURE;

    /** Runs a kernel once. */
    public void launch(Device device, Kernel kernel, Grid grid, Object... arguments) {
        switch (this) {
            case LAUNCH -> kernel.launch(grid, arguments);
            case PREPARE -> kernel.prepare(grid, arguments).launch();
            case CAPTURE -> {
                try (Graph graph = device.queue().capture(() -> kernel.launch(grid, arguments))) {
                    graph.replay();
                }
            }
        }
    }
}
