class Solution:
    def bestWindow(self, nums: list[int], k: int) -> int:
        return max(sum(nums[i : i + k]) for i in range(len(nums) - k + 1))
