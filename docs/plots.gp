# Draws the plots of ash.md as SVG files. Run gnuplot on it in the folder that has their data.

set datafile separator comma
set datafile columnheaders
set terminal svg size 640,340 font "sans-serif,13" background "white"
set linetype 1 linecolor "#0072b2" linewidth 2 pointtype 7 pointsize 0.6
set linetype 2 linecolor "#d55e00" linewidth 2 pointtype 5 pointsize 0.6
set border 3
set tics nomirror

# For each size: the mean transient, and how much longer the longest-lived quarter lasts on average.
set print $lives
print "side,transient,tail"
do for [side in "8 12 16 24 32 48 64 96 128 192 256 384 512"] {
    rows = "L".side.".csv"
    stats rows using "transient" name "all" nooutput
    quartile = all_up_quartile
    stats rows using (column("transient") > quartile ? column("transient") - quartile : NaN) name "tail" nooutput
    print sprintf("%s,%.1f,%.1f", side, all_mean, tail_mean)
}
set print
print $lives

set output "ash.svg"
set logscale x
set xlabel "generation"
set ylabel "density"
plot [8:20000] [0:0.25] \
    "ash.csv" using "generation":(column("population") / 4096**2) with lines notitle, \
    0.0287 dashtype 2 title "0.0287"

set output "census.svg"
unset logscale
unset xlabel
set ylabel "share of all objects, %"
set logscale y
set xtics rotate by -35
set boxwidth 0.7
set style fill solid
plot [-0.6:15.6] [0.001:100] \
    "census.csv" every ::0::15 using 0:(100 * column("share")):xticlabels(2) with boxes notitle

set output "transient.svg"
set logscale xy
set xtics 8, 2, 512 norotate
set xlabel "side of the torus, L"
set ylabel "generations"
unset mxtics
set key bottom right
plot [7:600] [10:10000] \
    $lives using "side":"transient" with linespoints title "mean transient", \
    $lives using "side":"tail" with linespoints title "decay time of the tail", \
    1.5 * x**1.66 linecolor "gray50" linewidth 1 dashtype 2 title "a slope of 1.66"
