"""Table 1's features against scikit-digital-health and TSFEL: `python -m benchmarks.features`.

Each is asked for those of the same measures that it has, on 6 channels of 150 samples. Ours has
more than either. Times are the best of several, in CPU microseconds for each window.
"""

import time
import timeit
import warnings

import numpy as np
import skdh.features as skdh
import tsfel

from edge_agent.detection.features import features_of

RATE_HZ = 50
SKDH = (
    *("Mean", "StdDev", "Range", "RMS", "IQR", "SignalEntropy", "Skewness", "Kurtosis"),
    *("DominantFrequency", "DominantFrequencyValue", "PowerSpectralSum", "SpectralEntropy"),
)
TSFEL = (
    *("Mean", "Variance", "Median absolute deviation", "Max", "Min", "Average power"),
    *("Interquartile range", "Entropy", "Skewness", "Kurtosis", "Fundamental frequency"),
    *("Spectral centroid", "Spectral skewness", "Spectral kurtosis"),
)
MOST_FOR_TSFEL = 100  # windows: it takes them one at a time


def contenders():
    bank = skdh.Bank()
    bank.add([getattr(skdh, name)() for name in SKDH])
    wanted = {
        domain: {name: feature for name, feature in features.items() if name in TSFEL}
        for domain, features in tsfel.get_features_by_domain().items()
    }

    def by_tsfel(windows):
        return tsfel.time_series_features_extractor(
            wanted, list(windows.swapaxes(1, 2)), fs=RATE_HZ, verbose=0, n_jobs=None
        )

    return {
        "Lissom": (features_of, np.float32, None),
        "scikit-digital-health": (lambda w: bank.compute(w, fs=RATE_HZ), np.float64, None),
        "TSFEL": (by_tsfel, np.float64, MOST_FOR_TSFEL),
    }


def microseconds_each(function, windows):
    timer = timeit.Timer(lambda: function(windows), timer=time.process_time)
    number = 50 if len(windows) == 1 else 1
    return min(timer.repeat(5, number)) / number / len(windows) * 1e6


def main():
    warnings.simplefilter("ignore")
    windows = np.random.default_rng(0).normal(size=(5000, 6, 150))
    for name, (function, precision, most) in contenders().items():
        one, many = (microseconds_each(function, precision(windows[:n])) for n in (1, most))
        print(f"{name:<24}one window {one:8.1f}   {most or len(windows):>5} windows {many:8.1f}")


if __name__ == "__main__":
    main()
