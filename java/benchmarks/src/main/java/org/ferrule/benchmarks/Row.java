package org.ferrule.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.ferrule.Device;

/**
 * One piece of work, with Ferrule's figure and those of its rivals in the same unit. A figure that was not measured is NaN.
 *
 * @param limit what native code achieves
 * @param plain what the obvious way without Ferrule's help achieves
 * @param garbage the bytes that Ferrule allocates on the Java heap for one operation
 */
record Row(
        String device,
        String work,
        String unit,
        double own,
        double limit,
        double plain,
        double garbage,
        Map<String, Double> peers) {

    /** The first line of a data file. Its cells are separated by tabs. */
    static final String HEADER = "device\twork\tunit\tferrule\tlimit\tplain\tgarbage\tpeers";

    private static final MathContext DIGITS = new MathContext(4);

    static Row of(Device device, String work, String unit, double own) {
        return new Row(device.info().id(), work, unit, own, Double.NaN, Double.NaN, Double.NaN, Map.of());
    }

    /** Reads a line of a data file. */
    static Row parse(String line) {
        List<String> cells = List.of(line.split("\t", -1));
        double[] figures = cells.subList(3, 7).stream()
                .mapToDouble(cell -> cell.isEmpty() ? Double.NaN : Double.parseDouble(cell))
                .toArray();
        Map<String, Double> peers = new LinkedHashMap<>();
        for (String peer : cells.get(7).split(", ", -1)) {
            int space = peer.lastIndexOf(' ');
            if (space > 0) {
                peers.put(peer.substring(0, space), Double.valueOf(peer.substring(space + 1)));
            }
        }
        return new Row(cells.get(0), cells.get(1), cells.get(2), figures[0], figures[1], figures[2], figures[3], peers);
    }

    /** Returns a figure with four significant digits, or the empty string for NaN. */
    static String spell(double figure) {
        return Double.isFinite(figure)
                ? new BigDecimal(figure, DIGITS).stripTrailingZeros().toPlainString()
                : "";
    }

    Row limit(double figure) {
        return new Row(device, work, unit, own, figure, plain, garbage, peers);
    }

    Row plain(double figure) {
        return new Row(device, work, unit, own, limit, figure, garbage, peers);
    }

    Row garbage(double bytes) {
        return new Row(device, work, unit, own, limit, plain, bytes, peers);
    }

    Row peers(Map<String, Double> figures) {
        return new Row(device, work, unit, own, limit, plain, garbage, figures);
    }

    /** Returns whether a larger figure is the better one. */
    boolean isRate() {
        return unit.endsWith("/s");
    }

    /** Returns NaN if there is no peer. */
    double bestPeer() {
        return peers.values().stream().reduce(isRate() ? Math::max : Math::min).orElse(Double.NaN);
    }

    String peersAsText() {
        return peers.entrySet().stream()
                .map(peer -> peer.getKey() + " " + spell(peer.getValue()))
                .collect(Collectors.joining(", "));
    }

    /** Returns this row as a line of a data file. */
    String toLine() {
        return String.join(
                "\t", device, work, unit, spell(own), spell(limit), spell(plain), spell(garbage), peersAsText());
    }
}
