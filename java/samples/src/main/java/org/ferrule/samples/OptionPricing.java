package org.ferrule.samples;

import org.ferrule.Device;
import org.ferrule.parallel.Parallel;
import org.ferrule.parallel.Philox;
import org.ferrule.parallel.Relax;

/** Prices an Asian call option by Monte Carlo simulation. No array is needed, since each path computes its own random numbers. */
public final class OptionPricing {
    /** It pays what the mean price of a share on {@code dates} evenly spaced days exceeds the strike by. */
    record AsianCall(float spot, float strike, float rate, float volatility, float years, int dates) {
        /** Returns today's value of what it pays on one random path. */
        float payoff(int path) {
            float step = years / dates;
            float drift = (rate - volatility * volatility / 2) * step;
            float spread = volatility * (float) Math.sqrt(step);
            float price = spot;
            float sum = 0;
            for (int date = 0; date < dates; date++) {
                price *= (float) Math.exp(drift + spread * Philox.normal(42, (long) path * dates + date));
                sum += price;
            }
            return Math.max(0, sum / dates - strike) * (float) Math.exp(-rate * years);
        }
    }

    private OptionPricing() {}

    public static void main(String[] args) {
        try (Device device = Device.best()) {
            System.out.println(price(device, new AsianCall(100, 100, 0.05f, 0.2f, 1, 12), 10_000_000));
        }
    }

    static float price(Device device, AsianCall option, int paths) {
        return Parallel.on(device, Relax.ROUNDING).reduce(paths, 0f, option::payoff, Float::sum) / paths;
    }
}
