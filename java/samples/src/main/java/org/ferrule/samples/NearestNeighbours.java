package org.ferrule.samples;

import java.util.Arrays;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Philox;
import org.ferrule.parallel.Work;

/** Finds the ten of a million random points that are nearest to the origin. Each point's coordinates lie side by side. */
public final class NearestNeighbours {
    private static final int DIMENSIONS = 16;

    private NearestNeighbours() {}

    public static void main(String[] args) {
        try (Device device = Device.best();
                DeviceArray<float[]> points = device.allocateUninitialized(float[].class, 1_000_000 * DIMENSIONS)) {
            Parallel.on(device).forEach(points.length(), i -> Work.elements(points)[i] = Philox.normal(42, i));
            System.out.println(Arrays.toString(nearestTen(points, new float[DIMENSIONS])));
        }
    }

    /** Returns the indices of the points, the nearest first. */
    static int[] nearestTen(DeviceArray<float[]> points, float[] query) {
        Parallel gpu = Parallel.on(points.device());
        long count = points.length() / query.length;
        try (DeviceArray<float[]> scores = points.device().allocateUninitialized(float[].class, count)) {
            gpu.forEach(count, i -> Work.elements(scores)[i] = -squaredDistance(Work.elements(points), i, query));
            try (DeviceArray<int[]> nearest = gpu.topK(scores, 10)) {
                return nearest.download();
            }
        }
    }

    static float squaredDistance(float[] points, int point, float[] query) {
        float sum = 0;
        for (int axis = 0; axis < query.length; axis++) {
            float difference = points[point * query.length + axis] - query[axis];
            sum += difference * difference;
        }
        return sum;
    }
}
