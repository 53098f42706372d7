#pragma once

// Marks the symbols that the shared library exports. All others, Eigen's included, are hidden.
#if !defined(_WIN32)
#define FUSEREC_API __attribute__((visibility("default")))
#elif defined(FUSEREC_BUILDING)
#define FUSEREC_API __declspec(dllexport)
#else
#define FUSEREC_API __declspec(dllimport)
#endif
